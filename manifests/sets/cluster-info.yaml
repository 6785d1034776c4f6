apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: cluster-info
  annotations:
    kubernetes.io/description: Tells a joining node where the API server is, and whom to trust.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    # The cluster's bootstrap signer adds a key for each token. Those are its own, so sync leaves them alone.
    - apiVersion: v1
      kind: ConfigMap
      metadata: { name: cluster-info, namespace: kube-public }
      data:
        kubeconfig: |
          apiVersion: v1
          kind: Config
          clusters:
            - name: ""
              cluster:
                server: ${{ cluster.apiServer | quote }}
                certificate-authority-data: ${{ cluster.caData }}

    # A node reads it before it can trust the server with its token.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: { name: "berth:cluster-info", namespace: kube-public }
      rules:
        - { apiGroups: [""], resources: [configmaps], resourceNames: [cluster-info], verbs: [get] }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: "berth:cluster-info", namespace: kube-public }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: "berth:cluster-info" }
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:anonymous" }
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated" }
