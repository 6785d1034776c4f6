# Each role has clusters of its own. "berth init --class" replaces the class of the templates.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: platform
spec:
  maxClusters: 1
  addPurpose: false
  namespaceSelector:
    matchLabels: { kubernetes.io/metadata.name: berth-system }
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: onboarding
spec:
  maxClusters: 1
  namespaceSelector:
    matchLabels: { kubernetes.io/metadata.name: berth-system }
  template:
    metadata:
      namespace: berth-system
      # Customers' orders live there, so it outlives the requests for it.
      labels: { clusters.openmcp.cloud/delete-without-requests: "false" }
    spec: { class: local, tenancy: Shared }
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: workload
spec:
  tenancyCount: 20
  template:
    metadata: { namespace: workload-clusters }
    spec:
      class: local
      tenancy: Shared
      # Only for the class local, whose clusters have no nodes. Berth cannot know how large another class's are.
      capacity: { cpu: "16", memory: 64Gi }
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  name: mcp
spec:
  template:
    spec: { class: local, tenancy: Exclusive }
