# With --config and no --preset: the purpose of the platform Cluster that "berth init" registers. A mapping replaces it.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: platform
spec:
  sharesWith: ["*"]
  addPurpose: false
  namespaceSelector:
    matchLabels: { kubernetes.io/metadata.name: berth-system }
