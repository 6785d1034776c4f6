apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: kubelet-config
  annotations:
    kubernetes.io/description: What "kubeadm join" and the kubelet read about the cluster.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    # Where this set is, sync approves the requests for serving certificates that serverTLSBootstrap causes.
    - apiVersion: v1
      kind: ConfigMap
      metadata: { name: kubelet-config, namespace: kube-system }
      data:
        kubelet: |
          apiVersion: kubelet.config.k8s.io/v1beta1
          kind: KubeletConfiguration
          clusterDomain: ${{ cluster.dnsDomain | quote }}
          clusterDNS: [${{ cluster.dnsIP | quote }}]
          cgroupDriver: systemd
          rotateCertificates: true
          serverTLSBootstrap: true
          staticPodPath: /etc/kubernetes/manifests
          healthzBindAddress: 127.0.0.1
          healthzPort: 10248
          authentication:
            anonymous: { enabled: false }
            webhook: { enabled: true }
            x509: { clientCAFile: /etc/kubernetes/pki/ca.crt }
          authorization: { mode: Webhook }
    - apiVersion: v1
      kind: ConfigMap
      metadata: { name: kubeadm-config, namespace: kube-system }
      data:
        ClusterConfiguration: |
          apiVersion: kubeadm.k8s.io/v1beta4
          kind: ClusterConfiguration
          clusterName: ${{ cluster.name | quote }}
          kubernetesVersion: v${{ cluster.version }}
          networking:
            podSubnet: ${{ cluster.podCIDR | quote }}
            serviceSubnet: ${{ cluster.serviceCIDR | quote }}
            dnsDomain: ${{ cluster.dnsDomain | quote }}

    # kubeadm loads the configuration of every component that it knows, so kube-proxy's too.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: { name: "berth:node-config", namespace: kube-system }
      rules:
        - apiGroups: [""]
          resources: [configmaps]
          resourceNames: [kubelet-config, kubeadm-config, kube-proxy]
          verbs: [get]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: "berth:node-config", namespace: kube-system }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: "berth:node-config" }
      subjects:
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers" }
        - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes" }
