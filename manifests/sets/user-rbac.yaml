apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: user-rbac
  annotations:
    kubernetes.io/description: Gives the groups berth:owners, berth:editors and berth:viewers their rights.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    # Kubernetes' own roles, which grow as addons aggregate rules into them.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:owners" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: cluster-admin
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:owners" }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:editors" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: edit
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:editors" }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:viewers" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: view
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:viewers" }

    # "edit" and "view" stop at what lives in namespaces.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: "berth:cluster-reader" }
      rules:
        - { apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [get, list, watch] }
        - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch] }
        - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [get, list, watch] }
        - { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch] }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:cluster-reader" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: berth:cluster-reader
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:editors" }
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "berth:viewers" }
