# The platform cluster plays every role. With no template, no other cluster is ever created.
# It offers no ControlPlanes, since each would be an administrator of the platform cluster.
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
