# All else that the hosted provider needs is in each cluster's own namespace, where berth-cluster-namespace allows it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-hosted
rules:
  # A claim's class cannot be corrected, so it is checked before the claim is made.
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-hosted
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-hosted }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
