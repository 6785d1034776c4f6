# What Berth writes of its own kinds. "berth init" makes these writes as this service account too, since that needs no webhook.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-config
rules:
  # The Purposes and the Policy that are made from --config follow it.
  - apiGroups: [landscape.openmcp.cloud]
    resources: [purposes]
    verbs: [create, update, patch, delete]
  - apiGroups: [landscape.openmcp.cloud]
    resources: [policies]
    resourceNames: [openmcp-config]
    verbs: [create, patch]
  # The Go operator's ControlPlane service is retired. Its name can be any.
  - apiGroups: [openmcp.cloud]
    resources: [platformservices]
    verbs: [get, list, watch, delete]
  # Each "berth init" upgrades the shipped ResourceSets.
  - apiGroups: [landscape.openmcp.cloud]
    resources: [resourcesets]
    verbs: [create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-config
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-config }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-config
  namespace: berth-system
rules:
  # A replica starts with this copy when the config has become unusable.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [berth-last-good-config]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-config
  namespace: berth-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-config }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
