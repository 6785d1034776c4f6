apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: kube-proxy
  annotations:
    kubernetes.io/description: Routes Service addresses on every node.
spec:
  clusters: { classes: [local, hosted] }
  mode: Required
  resources:
    - apiVersion: v1
      kind: ServiceAccount
      metadata: { name: kube-proxy, namespace: kube-system }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: "berth:kube-proxy" }
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: system:node-proxier
      subjects:
        - { kind: ServiceAccount, name: kube-proxy, namespace: kube-system }

    - apiVersion: v1
      kind: ConfigMap
      metadata: { name: kube-proxy, namespace: kube-system }
      data:
        config.conf: |
          apiVersion: kubeproxy.config.k8s.io/v1alpha1
          kind: KubeProxyConfiguration
          mode: iptables
          clusterCIDR: ${{ cluster.podCIDR | quote }}
          clientConnection: { kubeconfig: /var/lib/kube-proxy/kubeconfig.conf }
        # The API server's Service address works only once kube-proxy does, so this names the external one.
        kubeconfig.conf: |
          apiVersion: v1
          kind: Config
          current-context: kube-proxy
          contexts:
            - name: kube-proxy
              context: { cluster: external, user: service-account }
          clusters:
            - name: external
              cluster:
                server: ${{ cluster.apiServer | quote }}
                certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
          users:
            - name: service-account
              user: { tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token }

    - apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: kube-proxy
        namespace: kube-system
        labels: { k8s-app: kube-proxy }
      spec:
        selector:
          matchLabels: { k8s-app: kube-proxy }
        template:
          metadata:
            labels: { k8s-app: kube-proxy }
            annotations:
              # The values in the ConfigMap, so that a change to one replaces the pods.
              landscape.openmcp.cloud/configured-for: ${{ cluster.apiServer }} ${{ cluster.podCIDR }}
          spec:
            serviceAccountName: kube-proxy
            priorityClassName: system-node-critical
            hostNetwork: true
            nodeSelector: { kubernetes.io/os: linux }
            tolerations: [{ operator: Exists }]
            containers:
              - name: kube-proxy
                image: registry.k8s.io/kube-proxy:v${{ cluster.version }}
                command: [/usr/local/bin/kube-proxy]
                args: [--config=/var/lib/kube-proxy/config.conf, --hostname-override=$(NODE_NAME)]
                env:
                  - name: NODE_NAME
                    valueFrom:
                      fieldRef: { fieldPath: spec.nodeName }
                resources:
                  requests: { cpu: 50m, memory: 64Mi }
                securityContext: { privileged: true }
                volumeMounts:
                  - { name: config, mountPath: /var/lib/kube-proxy, readOnly: true }
                  - { name: kernel-modules, mountPath: /lib/modules, readOnly: true }
                  - { name: iptables-lock, mountPath: /run/xtables.lock }
            volumes:
              - name: config
                configMap: { name: kube-proxy }
              - name: kernel-modules
                hostPath: { path: /lib/modules }
              - name: iptables-lock
                hostPath: { path: /run/xtables.lock, type: FileOrCreate }
