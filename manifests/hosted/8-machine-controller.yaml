apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: hosted-machine-controller
  annotations:
    kubernetes.io/description: Orders the Machines of a hosted cluster from a cloud, if the cluster has credentials.
spec:
  clusters: { orderedByProvider: true }
  target: ClusterNamespace
  dependsOn: [hosted-network, machine-crds]
  certificates:
    - name: machine-controller
      authority: kubernetes
      commonName: system:berth:machine-controller
      usages: [client]
  resources:
    - apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: { name: machine-controller }
      spec:
        podSelector:
          matchLabels: { app.kubernetes.io/name: machine-controller }
        policyTypes: [Egress]
        egress:
          - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: kube-apiserver } } }]
            ports: [{ port: 6443 }]
          - to: ${{ provider.internet | json }}
            ports: [{ port: 443 }]
          - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]

    - apiVersion: apps/v1
      kind: Deployment
      metadata: { name: machine-controller }
      spec:
        replicas: 1
        selector:
          matchLabels: { app.kubernetes.io/name: machine-controller }
        template:
          metadata:
            labels: { app.kubernetes.io/name: machine-controller }
            annotations:
              landscape.openmcp.cloud/certificates: ${{ certificates.machine-controller.fingerprint }}
              landscape.openmcp.cloud/credentials: ${{ provider.credentialsVersion }}
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false
            imagePullSecrets: ${{ provider.pullSecrets | json }}
            hostAliases: [{ ip: "${{ provider.serviceIP }}", hostnames: [control-plane] }]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              seccompProfile: { type: RuntimeDefault }
            containers:
              - name: machine-controller
                image: ${{ provider.machineControllerImage }}
                command:
                  - machine-controller
                  - -kubeconfig=/config/kubeconfig
                  - -health-probe-address=0.0.0.0:8085
                # The provider's copy of the Secret in the Cluster's spec.clusterConfigs.
                envFrom: [{ secretRef: { name: cloud-credentials } }]
                readinessProbe:
                  httpGet: { path: /readyz, port: 8085 }
                resources:
                  requests: { cpu: 10m, memory: 64Mi }
                  limits: { memory: "${{ provider.memoryLimit }}" }
                securityContext:
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
                  capabilities: { drop: [ALL] }
                volumeMounts:
                  - { name: config, mountPath: /config, readOnly: true }
                  - { name: identity, mountPath: /identity, readOnly: true }
                  - { name: tmp, mountPath: /tmp }
            volumes:
              - { name: config, configMap: { name: kubeconfig } }
              - { name: identity, secret: { secretName: machine-controller } }
              - { name: tmp, emptyDir: {} }
