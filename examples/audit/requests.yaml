apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: cart
  namespace: shop
spec:
  purpose: workload
  requirements:
    resources: { cpu: 6, memory: 16Gi }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: orders
  namespace: shop
spec:
  purpose: workload
  requirements:
    resources: { cpu: 3, memory: 24Gi }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: search
  namespace: shop
spec:
  purpose: workload
  requirements:
    resources: { cpu: 9, memory: 20Gi }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: training
  namespace: shop
spec:
  purpose: workload
  requirements:
    resources: { cpu: 12 }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  name: control-plane
  namespace: shop
spec:
  purpose: mcp
