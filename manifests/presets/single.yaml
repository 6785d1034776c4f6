# The platform cluster plays every role. With no template, no other cluster is ever created.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: platform
spec:
  sharesWith: ["*"]
  maxClusters: 1
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: onboarding
spec:
  sharesWith: ["*"]
  maxClusters: 1
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: workload
spec:
  sharesWith: ["*"]
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: mcp
spec:
  sharesWith: ["*"]
  # Whoever may create a ControlPlane can therefore become an administrator of the platform cluster.
  sharedControlPlanes: true
