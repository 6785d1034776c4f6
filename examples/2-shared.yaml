# There is room beside the database, so this gets the same cluster.
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: queue
spec:
  purpose: workload
  requirements:
    resources: { cpu: 500m, memory: 2Gi }
