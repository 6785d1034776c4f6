# The scheduler "berth" and its extender share a pod, and so an account.
apiVersion: v1
kind: Namespace
metadata:
  name: berth-isolation
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth-scheduler
  namespace: berth-isolation
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-extender
rules:
  # Who is on which node, and whose namespace is whose.
  - apiGroups: [""]
    resources: [namespaces, nodes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # Taking a node, and giving it back.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-extender
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-extender }
subjects:
  - { kind: ServiceAccount, name: berth-scheduler, namespace: berth-isolation }
---
# What any kube-scheduler needs. Kubernetes keeps these two roles right for its version.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-scheduler
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler" }
subjects:
  - { kind: ServiceAccount, name: berth-scheduler, namespace: berth-isolation }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-volume-scheduler
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler" }
subjects:
  - { kind: ServiceAccount, name: berth-scheduler, namespace: berth-isolation }
---
# In a pod, kube-scheduler reads from here how to authenticate those who call its port.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-scheduler
  namespace: kube-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader }
subjects:
  - { kind: ServiceAccount, name: berth-scheduler, namespace: berth-isolation }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-scheduler
  namespace: berth-isolation
rules:
  # Its own Lease. The right to create one comes with system:kube-scheduler.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth-scheduler]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-scheduler
  namespace: berth-isolation
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-scheduler }
subjects:
  - { kind: ServiceAccount, name: berth-scheduler, namespace: berth-isolation }
