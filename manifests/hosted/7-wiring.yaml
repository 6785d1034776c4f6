apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: hosted-wiring
  annotations:
    kubernetes.io/description: What a cluster must hold because its control plane runs elsewhere.
spec:
  clusters: { orderedByProvider: true }
  resources:
    # Where pods arrive that call the Service "kubernetes".
    - apiVersion: discovery.k8s.io/v1
      kind: EndpointSlice
      metadata:
        name: kubernetes
        namespace: default
        labels: { kubernetes.io/service-name: kubernetes }
      addressType: IPv4
      endpoints:
        - { addresses: ["${{ provider.hostIP }}"], conditions: { ready: true } }
      ports:
        - { name: https, protocol: TCP, port: "${{ provider.port | number }}" }

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:kubelet-client" }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kubelet-api-admin" }
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: User, name: kube-apiserver-kubelet-client }

    # It drains and deletes nodes, makes bootstrap tokens and approves certificates, which add up to no less.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:machine-controller" }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:berth:machine-controller" }
