apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: dashboard
  annotations:
    kubernetes.io/description: Headlamp, a web interface to the cluster.
spec:
  clusters: { classes: [local, hosted] }
  mode: Addon
  resources:
    # It has no rights. Each user signs in with a token, and acts with that token's.
    - apiVersion: v1
      kind: ServiceAccount
      metadata: { name: headlamp, namespace: kube-system }
    - apiVersion: v1
      kind: Service
      metadata: { name: headlamp, namespace: kube-system }
      spec:
        selector: { k8s-app: headlamp }
        ports:
          - { name: http, protocol: TCP, port: 80, targetPort: http }
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: headlamp
        namespace: kube-system
        labels: { k8s-app: headlamp }
      spec:
        selector:
          matchLabels: { k8s-app: headlamp }
        template:
          metadata:
            labels: { k8s-app: headlamp }
          spec:
            serviceAccountName: headlamp
            nodeSelector: { kubernetes.io/os: linux }
            containers:
              - name: headlamp
                image: ghcr.io/headlamp-k8s/headlamp:v0.44.0
                args: [-in-cluster, -plugins-dir=/headlamp/plugins]
                ports:
                  - { name: http, protocol: TCP, containerPort: 4466 }
                readinessProbe:
                  httpGet: { path: /, port: http }
                resources:
                  requests: { cpu: 20m, memory: 64Mi }
                  limits: { memory: 256Mi }
                securityContext:
                  # The image's own user.
                  runAsNonRoot: true
                  runAsUser: 100
                  runAsGroup: 101
                  allowPrivilegeEscalation: false
                  seccompProfile: { type: RuntimeDefault }
                  capabilities: { drop: [ALL] }
