# On the platform cluster. Berth reaches the onboarding cluster with the token of an AccessRequest.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-control-planes
rules:
  # One request for the onboarding cluster, and one for each ControlPlane.
  - apiGroups: [clusters.openmcp.cloud]
    resources: [clusterrequests]
    verbs: [create, delete]
  # One for each token and issuer of a ControlPlane, changed with its spec.
  - apiGroups: [clusters.openmcp.cloud]
    resources: [accessrequests]
    verbs: [get, list, watch, create, update, delete]
  # Each ControlPlane has a namespace. One that a service made first is labelled.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [patch, delete]
  # Their status lists the kinds of service to delete with a ControlPlane.
  - apiGroups: [openmcp.cloud]
    resources: [serviceproviders]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-control-planes
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-control-planes }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
