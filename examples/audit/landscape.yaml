# A small landscape with some faults, for "berth audit -f examples/audit". It needs no cluster.
apiVersion: openmcp.cloud/v1alpha1
kind: ClusterProvider
metadata: { name: local }
spec: { builtIn: local }
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata: { name: workload }
spec:
  tenancyCount: 4
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata: { name: mcp }
spec:
  template:
    spec: { class: local, tenancy: Exclusive }
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata: { name: landscape }
spec:
  rules:
    - name: has-a-region
      action: Warn
      kinds: [Cluster]
      expression: "'region' in object.metadata.labels || object.spec.tenancy == 'Exclusive'"
      message: Label it with its region
  exceptions:
    - { rule: has-a-region, kind: Cluster, namespace: fleet, name: legacy, until: "2025-06-30", reason: migration }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  name: frankfurt
  namespace: fleet
  labels: { region: eu }
spec:
  class: local
  purposes: [workload]
  capacity: { cpu: 16, memory: 64Gi }
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  name: legacy
  namespace: fleet
spec:
  class: local
  purposes: [workload]
  capacity: { cpu: 8, memory: 32Gi }
