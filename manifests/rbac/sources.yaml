apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-sources
rules:
  # The policy that protects the sources of sets. Server-side apply carries the name, so no other one is in reach.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [berth-set-sources]
    verbs: [list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-sources
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-sources }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
