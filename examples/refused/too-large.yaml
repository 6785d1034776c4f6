# A workload cluster has 16 CPUs, so this is refused, and nothing is stored.
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: training
spec:
  purpose: workload
  requirements:
    resources: { cpu: 24 }
