apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-certificates
rules:
  # Each replica waits until caBundle has a new CA before it uses that CA. Where no injector writes it, the holder does.
  # The holder also replaces the secret in the webhooks' paths.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [berth]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-certificates
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-certificates }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-certificates
  namespace: berth-system
rules:
  # With "--certificates own", replicas serve from this Secret and the holder renews it.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [berth-certificates]
    verbs: [get, list, watch, update]
  # It is issued anew when it is deleted. RBAC cannot narrow a create by name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth-certificates
  namespace: berth-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth-certificates }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
