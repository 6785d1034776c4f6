apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: hosted-etcd
  annotations:
    kubernetes.io/description: The data of a hosted cluster, as one etcd member on a volume claim.
spec:
  clusters: { orderedByProvider: true }
  target: ClusterNamespace
  dependsOn: [hosted-network]
  certificates:
    # etcd also calls itself with it.
    - { name: etcd, authority: etcd, commonName: etcd, hosts: [etcd], usages: [server, client] }
  resources:
    - apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: { name: etcd }
      spec:
        podSelector:
          matchLabels: { app.kubernetes.io/name: etcd }
        policyTypes: [Ingress]
        ingress:
          - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: kube-apiserver } } }]
            ports: [{ port: 2379 }]

    # Not a claim template, so that the StatefulSet holds nothing that a provider's setting could need to change.
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: etcd }
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: ${{ provider.storageClass }}
        resources:
          requests: { storage: "${{ provider.volumeSize }}" }

    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: etcd }
      spec:
        serviceName: etcd
        replicas: 1
        # With the default, a pod that never became ready would not be replaced by a mended one.
        podManagementPolicy: Parallel
        selector:
          matchLabels: { app.kubernetes.io/name: etcd }
        template:
          metadata:
            labels: { app.kubernetes.io/name: etcd }
            annotations:
              landscape.openmcp.cloud/certificates: ${{ certificates.etcd.fingerprint }}
          spec:
            automountServiceAccountToken: false
            # etcd would read the ETCD_* variables of its own Service as flags.
            enableServiceLinks: false
            imagePullSecrets: ${{ provider.pullSecrets | json }}
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              fsGroup: 65532
              fsGroupChangePolicy: OnRootMismatch
              seccompProfile: { type: RuntimeDefault }
            containers:
              - name: etcd
                image: ${{ provider.etcdImage }}
                command:
                  - etcd
                  - --data-dir=/volume/etcd
                  - --listen-client-urls=https://0.0.0.0:2379
                  - --advertise-client-urls=https://etcd:2379
                  - --listen-metrics-urls=http://0.0.0.0:2381
                  - --cert-file=/identity/tls.crt
                  - --key-file=/identity/tls.key
                  - --client-cert-auth
                  - --trusted-ca-file=/identity/ca.crt
                ports:
                  - { name: metrics, protocol: TCP, containerPort: 2381 }
                startupProbe:
                  tcpSocket: { port: metrics }
                  periodSeconds: 1
                  failureThreshold: 600
                # A full database must stay reachable, so that it can be emptied.
                readinessProbe:
                  httpGet: { path: "/health?exclude=NOSPACE", port: metrics }
                  periodSeconds: 5
                  timeoutSeconds: 5
                resources:
                  requests: { cpu: 50m, memory: 128Mi }
                  limits: { memory: "${{ provider.memoryLimit }}" }
                securityContext:
                  readOnlyRootFilesystem: true
                  allowPrivilegeEscalation: false
                  capabilities: { drop: [ALL] }
                terminationMessagePolicy: FallbackToLogsOnError
                volumeMounts:
                  - { name: data, mountPath: /volume }
                  - { name: identity, mountPath: /identity, readOnly: true }
            volumes:
              - { name: data, persistentVolumeClaim: { claimName: etcd } }
              - { name: identity, secret: { secretName: etcd } }
