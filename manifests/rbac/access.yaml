apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-access
rules:
  # Berth routes AccessRequests, deletes them when their ttl ends, and files its own.
  - apiGroups: [clusters.openmcp.cloud]
    resources: [accessrequests]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [clusters.openmcp.cloud]
    resources: [accessrequests/status]
    verbs: [patch]
  # A built-in provider writes the kubeconfig beside the request, which may be in any namespace.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-access
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-access }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
---
# For granting access to the platform cluster itself. With bind and escalate, Berth can give out any right there, and
# so is as powerful as cluster-admin. Nothing but an AccessRequest for the platform Cluster uses this role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-platform-access
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [list, create, update, delete, bind, escalate]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [list, create, update, delete]
  # Each token has a service account in the namespace berth-access, which is made with the first.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-platform-access
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-platform-access }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
