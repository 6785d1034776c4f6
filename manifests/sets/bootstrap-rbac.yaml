apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: bootstrap-rbac
  annotations:
    kubernetes.io/description: Lets a bootstrap token become a node, and a node renew its certificate.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    # A token may ask for a node's client certificate,
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:bootstrap:request" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: system:node-bootstrapper
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers" }
    # and the controller-manager approves it.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:bootstrap:approve" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: system:certificates.k8s.io:certificatesigningrequests:nodeclient
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers" }
    # Later a node may renew its own, and no other.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:bootstrap:renew" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: system:certificates.k8s.io:certificatesigningrequests:selfnodeclient
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes" }

    # "kubeadm join" checks that no running node has its name.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: "kubeadm:get-nodes" }
      rules:
        - { apiGroups: [""], resources: [nodes], verbs: [get] }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "kubeadm:get-nodes" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: kubeadm:get-nodes
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers" }
