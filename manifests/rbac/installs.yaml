# What it takes to install providers. They are cluster-admin by default, and whoever may bind that role can become it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-installs
rules:
  # A provider gets its finalizer, and loses the reconcile annotation.
  - apiGroups: [openmcp.cloud]
    resources: [clusterproviders, platformservices, serviceproviders]
    verbs: [get, list, watch, patch]
  - apiGroups: [openmcp.cloud]
    resources: [clusterproviders/status, platformservices/status, serviceproviders/status]
    verbs: [patch]
  # Some clusters ask for this before a provider may be the owner of its Job and Deployment.
  - apiGroups: [openmcp.cloud]
    resources: [clusterproviders/finalizers, platformservices/finalizers, serviceproviders/finalizers]
    verbs: [update]
  # A provider's service accounts are bound to cluster-admin, or to the roles that it names, in any namespace.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, roles]
    verbs: [bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-installs
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-installs }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-installs
  namespace: berth-system
rules:
  # Providers run in Berth's namespace, and nowhere else.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts, services]
    verbs: [get, list, watch, create, update, delete]
  # Only a pod says why it cannot start.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # The init Job's Role writes Secrets and ConfigMaps. With escalate, Berth can hand that out without holding it.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    verbs: [get, list, watch, create, update, delete, escalate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-installs
  namespace: berth-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-installs }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
