# The cluster that Berth runs in. Every preset but "none" registers it, unless a Cluster has that purpose already.
apiVersion: openmcp.cloud/v1alpha1
kind: ClusterProvider
metadata:
  name: existing
spec:
  class: existing
  builtIn: existing
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  name: platform
  namespace: berth-system
spec:
  class: existing
  profile: existing
  purposes: [platform]
