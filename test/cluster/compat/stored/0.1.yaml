# A landscape as Berth 0.1 stored it. Never edit this file: every later version must open it as it is.
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: AccessRequest
metadata:
  creationTimestamp: "2026-12-26T06:58:55Z"
  finalizers:
    - landscape.openmcp.cloud/access
  generation: 2
  labels:
    clusters.openmcp.cloud/profile: local
    clusters.openmcp.cloud/provider: local
    openmcp.cloud/managed-by: ManagedControlPlane
  name: managedcontrolplane--onboarding
  namespace: berth-system
  uid: 0fe306e0-9ea2-4645-8a98-1512b5335129
spec:
  clusterRef:
    name: onboarding
    namespace: berth-system
  requestRef:
    name: managedcontrolplane--onboarding
    namespace: berth-system
  token:
    roleRefs:
      - { kind: ClusterRole, name: cluster-admin }
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:58:57Z"
      message: Handed to the provider of Cluster berth-system/onboarding.
      reason: ProviderFound
      status: "True"
      type: Routed
    - lastTransitionTime: "2026-12-26T06:59:00Z"
      message: The token is issued, and is renewed before it expires.
      reason: Granted
      status: "True"
      type: Ready
  observedGeneration: 2
  phase: Granted
  secretRef:
    name: managedcontrolplane--onboarding.kubeconfig
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: AccessRequest
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - landscape.openmcp.cloud/access
  generation: 1
  labels:
    clusters.openmcp.cloud/profile: local
    clusters.openmcp.cloud/provider: local
  name: berth-sync
  namespace: cluster-workload-voi2iihw-tr2inrrr
  uid: 64facb15-f68a-4b9f-b791-161009103c9d
spec:
  clusterRef:
    name: workload-voi2iihw
    namespace: workload-clusters
  token:
    roleRefs:
      - { kind: ClusterRole, name: cluster-admin }
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Handed to the provider of Cluster workload-clusters/workload-voi2iihw.
      reason: ProviderFound
      status: "True"
      type: Routed
    - lastTransitionTime: "2026-12-26T06:59:05Z"
      message: The token is issued, and is renewed before it expires.
      reason: Granted
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Granted
  secretRef:
    name: berth-sync.kubeconfig
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: AccessRequest
metadata:
  creationTimestamp: "2026-12-26T06:59:03Z"
  finalizers:
    - landscape.openmcp.cloud/access
  generation: 1
  labels:
    clusters.openmcp.cloud/profile: local
    clusters.openmcp.cloud/provider: local
    core.openmcp.cloud/mcp-name: shop
    core.openmcp.cloud/mcp-namespace: default
    core.openmcp.cloud/token-provider: admin
    openmcp.cloud/managed-by: ManagedControlPlane
  name: vqxt77hk
  namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  uid: 8409752a-e5ea-4607-a0ea-5d2052030f58
spec:
  clusterRef:
    name: mcp-elzas762
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  requestRef:
    name: shop
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  token:
    roleRefs:
      - { kind: ClusterRole, name: cluster-admin }
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:04Z"
      message: Handed to the provider of Cluster mcp--66fa4a69-7f5b-817e-b063-564669c027d2/mcp-elzas762.
      reason: ProviderFound
      status: "True"
      type: Routed
    - lastTransitionTime: "2026-12-26T06:59:09Z"
      message: The token is issued, and is renewed before it expires.
      reason: Granted
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Granted
  secretRef:
    name: vqxt77hk.kubeconfig
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: AccessRequest
metadata:
  creationTimestamp: "2026-12-26T06:59:04Z"
  finalizers:
    - landscape.openmcp.cloud/access
  generation: 1
  labels:
    clusters.openmcp.cloud/profile: local
    clusters.openmcp.cloud/provider: local
    core.openmcp.cloud/mcp-name: shop
    core.openmcp.cloud/mcp-namespace: default
    core.openmcp.cloud/token-provider: reader
    openmcp.cloud/managed-by: ManagedControlPlane
  name: yxwanhao
  namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  uid: f112c365-d8fd-4cc3-9ff4-4916a312e9a9
spec:
  clusterRef:
    name: mcp-elzas762
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  requestRef:
    name: shop
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  token:
    permissions:
      - { namespace: shop, rules: [{ apiGroups: [""], resources: [configmaps], verbs: [get, list] }] }
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:04Z"
      message: Handed to the provider of Cluster mcp--66fa4a69-7f5b-817e-b063-564669c027d2/mcp-elzas762.
      reason: ProviderFound
      status: "True"
      type: Routed
    - lastTransitionTime: "2026-12-26T06:59:09Z"
      message: The token is issued, and is renewed before it expires.
      reason: Granted
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Granted
  secretRef:
    name: yxwanhao.kubeconfig
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterProfile
metadata:
  creationTimestamp: "2026-12-26T06:58:56Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/built-in: existing
  name: existing
  uid: 716dc29f-adfe-4aaf-b8fa-c0fdbc133f56
spec:
  providerConfigRef:
    name: existing
  providerRef:
    name: existing
  supportedVersions: []
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterProfile
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/built-in: hosted
  name: hosted
  uid: af36d6b4-898e-4eac-a047-723e4c1f3f3b
spec:
  providerConfigRef:
    name: hosted
  providerRef:
    name: hosted
  supportedVersions:
    - version: 1.34.3
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterProfile
metadata:
  creationTimestamp: "2026-12-26T06:58:55Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/built-in: local
  name: local
  uid: 6337871b-5f92-4c20-a564-94f6f4227023
spec:
  providerConfigRef:
    name: local
  providerRef:
    name: local
  supportedVersions:
    - version: 1.34.3
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  annotations:
    landscape.openmcp.cloud/answer: berth-system/onboarding
  creationTimestamp: "2026-12-26T06:58:55Z"
  finalizers:
    - clusters.openmcp.cloud/request
  generation: 1
  labels:
    openmcp.cloud/managed-by: ManagedControlPlane
  name: managedcontrolplane--onboarding
  namespace: berth-system
  uid: 9d4593b4-164b-4bdf-b714-c60f4bfcebf4
spec:
  clusterRef:
    name: onboarding
    namespace: berth-system
  purpose: onboarding
status:
  cluster:
    name: onboarding
    namespace: berth-system
  conditions:
    - lastTransitionTime: "2026-12-26T06:58:57Z"
      message: Cluster berth-system/onboarding is granted.
      reason: Granted
      status: "True"
      type: Granted
  observedGeneration: 1
  phase: Granted
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  annotations:
    landscape.openmcp.cloud/answer: workload-clusters/workload-voi2iihw
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - clusters.openmcp.cloud/request
  generation: 1
  name: database
  namespace: default
  uid: b82e7a57-8720-4ffc-893d-37b60bfb005a
spec:
  clusterRef:
    name: workload-voi2iihw
    namespace: workload-clusters
  purpose: workload
  requirements:
    kubernetesVersion: ">=1.33"
    resources:
      cpu: 4
      memory: 16Gi
status:
  cluster:
    name: workload-voi2iihw
    namespace: workload-clusters
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Cluster workload-clusters/workload-voi2iihw is granted.
      reason: Granted
      status: "True"
      type: Granted
  observedGeneration: 1
  phase: Granted
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  annotations:
    landscape.openmcp.cloud/answer: workload-clusters/workload-voi2iihw
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - clusters.openmcp.cloud/request
    - landscape.openmcp.cloud/tenant-namespace
  generation: 1
  name: shop
  namespace: default
  uid: f686d5b8-7d04-463b-9afb-0a82fb033c52
spec:
  clusterRef:
    name: workload-voi2iihw
    namespace: workload-clusters
  purpose: workload
  requirements:
    class: local
    resources:
      cpu: 500m
  tenantNamespace: shop
status:
  cluster:
    name: workload-voi2iihw
    namespace: workload-clusters
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Cluster workload-clusters/workload-voi2iihw is granted.
      reason: Granted
      status: "True"
      type: Granted
    - lastTransitionTime: "2026-12-26T06:59:07Z"
      message: Namespace shop is ready in the granted cluster.
      reason: Ready
      status: "True"
      type: TenantNamespaceReady
  observedGeneration: 1
  phase: Granted
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: ClusterRequest
metadata:
  annotations:
    landscape.openmcp.cloud/answer: mcp--66fa4a69-7f5b-817e-b063-564669c027d2/mcp-elzas762
  creationTimestamp: "2026-12-26T06:59:03Z"
  finalizers:
    - clusters.openmcp.cloud/request
  generation: 1
  labels:
    core.openmcp.cloud/mcp-name: shop
    core.openmcp.cloud/mcp-namespace: default
    metadata.open-control-plane.io/cp-name: shop
    metadata.open-control-plane.io/cp-namespace: default
    openmcp.cloud/managed-by: ManagedControlPlane
  name: shop
  namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  uid: acf3bcdd-6275-4482-959c-87baf0b63011
spec:
  clusterRef:
    name: mcp-elzas762
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  purpose: mcp
  waitForClusterDeletion: true
status:
  cluster:
    name: mcp-elzas762
    namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:03Z"
      message: Cluster mcp--66fa4a69-7f5b-817e-b063-564669c027d2/mcp-elzas762 is granted.
      reason: Granted
      status: "True"
      type: Granted
  observedGeneration: 1
  phase: Granted
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-12-26T06:58:57Z"
  finalizers:
    - request.clusters.openmcp.cloud/9d4593b4-164b-4bdf-b714-c60f4bfcebf4
    - landscape.openmcp.cloud/provider
  generation: 2
  labels:
    clusters.openmcp.cloud/delete-without-requests: "false"
    clusters.openmcp.cloud/k8sversion: 1.34.3
    clusters.openmcp.cloud/provider: local
  name: onboarding
  namespace: berth-system
  uid: 597946ac-646b-4a83-96fc-be7ee94818da
spec:
  class: local
  networking:
    dnsDomain: cluster.local
    podCIDR: 10.244.0.0/16
    serviceCIDR: 127.77.0.0/24
  profile: local
  purposes:
    - onboarding
  tenancy: Shared
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:00Z"
      message: Its API server answers.
      reason: Running
      status: "True"
      type: Ready
  endpoints:
    - name: apiserver-external
      url: https://127.0.0.1:38849
    - name: apiserver-internal
      url: https://127.0.0.1:38849
  observedGeneration: 2
  phase: Ready
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  labels:
    clusters.openmcp.cloud/k8sversion: 1.34.3
    clusters.openmcp.cloud/provider: existing
  name: platform
  namespace: berth-system
  uid: 9ec5e62a-a956-4f01-b3f0-81afdcd18ba1
spec:
  class: existing
  profile: existing
  purposes:
    - platform
  tenancy: Shared
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:58:55Z"
      message: Its API server answers.
      reason: Reachable
      status: "True"
      type: Ready
  endpoints:
    - name: apiserver-external
      url: https://127.0.0.1:42357
    - name: apiserver-internal
      url: https://127.0.0.1:42357
  observedGeneration: 1
  phase: Ready
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  annotations:
    landscape.openmcp.cloud/reserved-for: mcp--66fa4a69-7f5b-817e-b063-564669c027d2/shop
  creationTimestamp: "2026-12-26T06:59:03Z"
  finalizers:
    - request.clusters.openmcp.cloud/acf3bcdd-6275-4482-959c-87baf0b63011
    - landscape.openmcp.cloud/provider
    - landscape.openmcp.cloud/sync
  generation: 1
  labels:
    clusters.openmcp.cloud/delete-without-requests: "true"
    clusters.openmcp.cloud/k8sversion: 1.34.3
    clusters.openmcp.cloud/provider: local
    metadata.open-control-plane.io/cp-name: shop
    metadata.open-control-plane.io/cp-namespace: default
  name: mcp-elzas762
  namespace: mcp--66fa4a69-7f5b-817e-b063-564669c027d2
  uid: 7c3bd386-13da-43d4-8284-5c0f1399b836
spec:
  class: local
  networking:
    dnsDomain: cluster.local
    podCIDR: 10.244.0.0/16
    serviceCIDR: 127.77.0.0/24
  profile: local
  purposes:
    - mcp
  tenancy: Exclusive
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:09Z"
      message: Its API server answers.
      reason: Running
      status: "True"
      type: Ready
  endpoints:
    - name: apiserver-external
      url: https://127.0.0.1:43953
    - name: apiserver-internal
      url: https://127.0.0.1:43953
  observedGeneration: 1
  phase: Ready
---
apiVersion: clusters.openmcp.cloud/v1alpha1
kind: Cluster
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - request.clusters.openmcp.cloud/b82e7a57-8720-4ffc-893d-37b60bfb005a
    - landscape.openmcp.cloud/sync
    - request.clusters.openmcp.cloud/f686d5b8-7d04-463b-9afb-0a82fb033c52
    - landscape.openmcp.cloud/provider
  generation: 1
  labels:
    clusters.openmcp.cloud/delete-without-requests: "true"
    clusters.openmcp.cloud/k8sversion: 1.34.3
    clusters.openmcp.cloud/provider: local
  name: workload-voi2iihw
  namespace: workload-clusters
  uid: 5e084a7a-e376-46be-bd8e-7c6c2c9e658a
spec:
  capacity:
    cpu: "16"
    memory: 64Gi
  class: local
  kubernetes:
    version: 1.34.3
  networking:
    dnsDomain: cluster.local
    podCIDR: 10.244.0.0/16
    serviceCIDR: 127.77.0.0/24
  profile: local
  purposes:
    - workload
  tenancy: Shared
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:05Z"
      message: Its API server answers.
      reason: Running
      status: "True"
      type: Ready
  endpoints:
    - name: apiserver-external
      url: https://127.0.0.1:46587
    - name: apiserver-internal
      url: https://127.0.0.1:46587
  observedGeneration: 1
  phase: Ready
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  generation: 1
  name: request-quota
  uid: 22d8819f-0efa-441e-9c9b-4ca1b7871902
spec:
  exceptions:
    - kind: ClusterRequest
      name: warehouse
      namespace: analytics
      reason: It is being split into shards
      rule: at-most-8-cpus
      until: "2099-12-31"
  rules:
    - action: Deny
      expression: quantity(object.spec.?requirements.?resources.?cpu.orValue('0')) <= quantity('8')
      kinds: [ClusterRequest]
      message: A request may take at most 8 CPUs
      name: at-most-8-cpus
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/made-from: preset
  name: mcp
  uid: 736af09d-e336-4f6e-ad1c-227a29a39df0
spec:
  addPurpose: true
  maxClusters: 0
  scope: Cluster
  strategy: Balanced
  template:
    spec:
      class: local
      tenancy: Exclusive
  tenancyCount: 0
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/made-from: preset
  name: onboarding
  uid: 7c0a4ccb-8190-4b94-bbdd-161c1ddb9b3e
spec:
  addPurpose: true
  maxClusters: 1
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: berth-system
  scope: Cluster
  strategy: Balanced
  template:
    metadata:
      labels: { clusters.openmcp.cloud/delete-without-requests: "false" }
      namespace: berth-system
    spec:
      class: local
      tenancy: Shared
  tenancyCount: 0
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/made-from: preset
  name: platform
  uid: 41d503fb-3b94-49f6-aaba-4165eb42a0a2
spec:
  addPurpose: false
  maxClusters: 1
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: berth-system
  scope: Cluster
  strategy: Balanced
  tenancyCount: 0
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Purpose
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  labels:
    landscape.openmcp.cloud/made-from: preset
  name: workload
  uid: a44c2887-e3a5-403a-a0b7-a0781b735bb7
spec:
  addPurpose: true
  maxClusters: 0
  scope: Cluster
  strategy: Balanced
  template:
    metadata:
      namespace: workload-clusters
    spec:
      capacity: { cpu: "16", memory: 64Gi }
      class: local
      tenancy: Shared
  tenancyCount: 20
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  generation: 1
  name: whoami
  uid: 99b989a5-dd29-4015-85d9-2887b927a0b5
spec:
  clusters:
    purposes:
      - workload
  enabledByDefault: true
  mode: Addon
  resources:
    - apiVersion: v1
      data: { name: "${{ cluster.name }}" }
      kind: ConfigMap
      metadata: { name: whoami, namespace: default }
  target: UserCluster
---
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSync
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  generation: 1
  name: workload-voi2iihw
  namespace: cluster-workload-voi2iihw-tr2inrrr
  uid: 7277f40b-ce88-498b-9b06-93649d6d63a2
spec:
  clusterRef:
    name: workload-voi2iihw
    namespace: workload-clusters
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:07Z"
      message: 41 objects in 9 sets
      reason: Applied
      status: "True"
      type: Applied
    - lastTransitionTime: "2026-12-26T06:59:07Z"
      message: "coredns: Deployment kube-system/coredns has 0 of 2 pods available and 1 more"
      reason: Unhealthy
      status: "False"
      type: Healthy
  phase: Applied
  syncedBy: fleet
  userCluster:
    inventory:
      - {
          apiVersion: admissionregistration.k8s.io/v1,
          kind: ValidatingAdmissionPolicyBinding,
          name: berth-required-objects,
          set: Guard,
          uid: 3876fcb9-a8e7-4a26-af64-bd1d63042cf4,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:bootstrap:request,
          set: bootstrap-rbac,
          uid: 8a1fcb92-7eb7-4b32-bb30-3b4224bf9d9e,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:bootstrap:approve,
          set: bootstrap-rbac,
          uid: 992a04c6-a72d-4137-b958-bb1c3d2beda2,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:bootstrap:renew,
          set: bootstrap-rbac,
          uid: b40ce5f0-14ee-48e5-a950-500432dabd1a,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRole,
          name: kubeadm:get-nodes,
          set: bootstrap-rbac,
          uid: 0deb5840-ad68-4420-b0d5-dc600384374e,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: kubeadm:get-nodes,
          set: bootstrap-rbac,
          uid: e3ace492-0175-4c0c-ac6e-0119439acbb4,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: cluster-info,
          namespace: kube-public,
          set: cluster-info,
          uid: 305337cf-78c8-4950-87d2-6dc0c1f6f040,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: Role,
          name: berth:cluster-info,
          namespace: kube-public,
          set: cluster-info,
          uid: b078c830-eece-4c65-8598-2c7a605c186d,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: RoleBinding,
          name: berth:cluster-info,
          namespace: kube-public,
          set: cluster-info,
          uid: 6dff3c55-d3e7-4783-be6b-e59b8cbb53c7,
        }
      - {
          apiVersion: v1,
          kind: ServiceAccount,
          name: coredns,
          namespace: kube-system,
          set: coredns,
          uid: 6f1e5b8c-68bb-41ad-85a6-471402e2a262,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRole,
          name: berth:coredns,
          set: coredns,
          uid: e3b2784d-15de-4e3f-afec-e44889df6787,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:coredns,
          set: coredns,
          uid: 0582dca1-6d10-4be3-a76f-baea1256ac2f,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: coredns,
          namespace: kube-system,
          set: coredns,
          uid: 1e34c935-2c39-4e7f-b3dd-92ac4a569822,
        }
      - {
          apiVersion: v1,
          kind: Service,
          name: kube-dns,
          namespace: kube-system,
          set: coredns,
          uid: 20907b48-a4aa-4044-8521-89f083baf536,
        }
      - {
          apiVersion: apps/v1,
          kind: Deployment,
          name: coredns,
          namespace: kube-system,
          set: coredns,
          uid: 4b851108-3b64-407d-b836-02b2068a79c8,
        }
      - {
          apiVersion: policy/v1,
          kind: PodDisruptionBudget,
          name: coredns,
          namespace: kube-system,
          set: coredns,
          uid: b2019867-d1fe-4bec-9495-8d1c59021280,
        }
      - {
          apiVersion: v1,
          kind: ServiceAccount,
          name: kube-proxy,
          namespace: kube-system,
          set: kube-proxy,
          uid: db6021ce-9c11-48b0-9ff4-08ff0623e7db,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:kube-proxy,
          set: kube-proxy,
          uid: 669abb04-8253-476a-8282-7f55e1961a8b,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: kube-proxy,
          namespace: kube-system,
          set: kube-proxy,
          uid: 6b09e4cb-33c7-4b74-b463-b82e7f0926a7,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: kubelet-config,
          namespace: kube-system,
          set: kubelet-config,
          uid: fcf14ddb-7b23-4afb-ab19-f1c335a7acc0,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: kubeadm-config,
          namespace: kube-system,
          set: kubelet-config,
          uid: 585664ac-17b4-4e4f-b08d-ac09d9c58af9,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: Role,
          name: berth:node-config,
          namespace: kube-system,
          set: kubelet-config,
          uid: e4a07a0e-2087-4f97-bc72-946d37c0839f,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: RoleBinding,
          name: berth:node-config,
          namespace: kube-system,
          set: kubelet-config,
          uid: 6e611d08-22cf-495d-be47-e8a3e9a945d4,
        }
      - {
          apiVersion: v1,
          kind: ServiceAccount,
          name: metrics-server,
          namespace: kube-system,
          set: metrics-server,
          uid: 67ec964a-566a-4f30-8ee5-43a79a20b744,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRole,
          name: berth:metrics-server,
          set: metrics-server,
          uid: 100195fe-a9a7-4046-af22-b77b5d45de4d,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:metrics-server,
          set: metrics-server,
          uid: cef693e5-9dd1-4739-8ed7-7b2af2e42c36,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:metrics-server:check-callers,
          set: metrics-server,
          uid: 56930334-3aa7-4b36-b2b8-fd4be1a1feb9,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: RoleBinding,
          name: berth:metrics-server:check-callers,
          namespace: kube-system,
          set: metrics-server,
          uid: 03e18eb0-f208-445f-85c0-210da3d945db,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRole,
          name: berth:metrics-reader,
          set: metrics-server,
          uid: ad88bf36-6baf-44b9-a3ab-df0ccb41fbd4,
        }
      - {
          apiVersion: v1,
          kind: Service,
          name: metrics-server,
          namespace: kube-system,
          set: metrics-server,
          uid: 0be301d6-13d5-4036-8c5e-83940e09a497,
        }
      - {
          apiVersion: apps/v1,
          kind: Deployment,
          name: metrics-server,
          namespace: kube-system,
          set: metrics-server,
          uid: 52adad18-a28a-4972-b83f-fda7861ed23e,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:owners,
          set: user-rbac,
          uid: e9e764f0-91db-4512-a30f-90d00997cc9f,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:editors,
          set: user-rbac,
          uid: 96dfc6a4-ad0f-4ea5-a255-bd516c8dc014,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:viewers,
          set: user-rbac,
          uid: 3cda1315-1b0d-42cb-a4a1-c18b15ab1916,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRole,
          name: berth:cluster-reader,
          set: user-rbac,
          uid: fe9147be-bdca-43c3-a636-3a72ecb57421,
        }
      - {
          apiVersion: rbac.authorization.k8s.io/v1,
          kind: ClusterRoleBinding,
          name: berth:cluster-reader,
          set: user-rbac,
          uid: e98e222b-25dd-4b7d-babf-3b1638c69535,
        }
      - {
          apiVersion: v1,
          kind: ConfigMap,
          name: whoami,
          namespace: default,
          set: whoami,
          uid: 8673a881-c15a-4ba8-8dfb-f167a9794e2d,
        }
      - {
          apiVersion: v1,
          keep: true,
          kind: Namespace,
          name: shop,
          set: Tenant.default.shop,
          uid: 8b870b8a-136f-4071-b734-6d05c4efbfda,
        }
      - {
          apiVersion: admissionregistration.k8s.io/v1,
          kind: ValidatingAdmissionPolicy,
          name: berth-required-objects,
          set: Guard,
          uid: 09cc142f-2c60-446d-8df6-acb2bb0f888b,
        }
      - {
          apiVersion: apps/v1,
          kind: DaemonSet,
          name: kube-proxy,
          namespace: kube-system,
          set: kube-proxy,
          uid: f1bd75c8-93c3-448a-b4e1-86f766e9bb71,
        }
      - {
          apiVersion: apiextensions.k8s.io/v1,
          keep: true,
          kind: CustomResourceDefinition,
          name: machines.cluster.k8s.io,
          set: machine-crds,
          uid: 6cab33cf-1459-4168-a9f7-0989afc4cc90,
        }
      - {
          apiVersion: apiextensions.k8s.io/v1,
          keep: true,
          kind: CustomResourceDefinition,
          name: machinesets.cluster.k8s.io,
          set: machine-crds,
          uid: 8b2aac76-9904-4e80-a705-a8b11768920a,
        }
      - {
          apiVersion: apiextensions.k8s.io/v1,
          keep: true,
          kind: CustomResourceDefinition,
          name: machinedeployments.cluster.k8s.io,
          set: machine-crds,
          uid: 70e94055-ee94-40e1-8c27-6919e12ce832,
        }
      - { apiVersion: apiregistration.k8s.io/v1, kind: APIService, name: v1beta1.metrics.k8s.io, set: metrics-server }
      - {
          apiVersion: v1,
          kind: ResourceQuota,
          name: berth,
          namespace: shop,
          set: Tenant.default.shop,
          uid: 84f24153-ed66-4659-9c2b-6a94487a57df,
        }
      - {
          apiVersion: v1,
          kind: LimitRange,
          name: berth,
          namespace: shop,
          set: Tenant.default.shop,
          uid: 4fc20326-99f1-4196-89dc-06a3be3fafd9,
        }
    sets:
      - { generation: 1, name: Tenant.default.shop, objects: 3, state: Applied }
      - { generation: 1, name: bootstrap-rbac, objects: 5, state: Applied }
      - { generation: 1, name: cluster-info, objects: 3, state: Applied }
      - {
          generation: 1,
          name: coredns,
          objects: 7,
          state: Applied,
          unhealthy: [Deployment kube-system/coredns has 0 of 2 pods available],
        }
      - { generation: 1, name: kube-proxy, objects: 4, state: Applied }
      - { generation: 1, name: kubelet-config, objects: 4, state: Applied }
      - { generation: 1, name: machine-crds, objects: 3, state: Applied }
      - {
          generation: 1,
          name: metrics-server,
          objects: 9,
          state: Applied,
          unhealthy:
            [
              Deployment kube-system/metrics-server has 0 of 1 pods available,
              "APIService v1beta1.metrics.k8s.io is held back until the cluster has Nodes or Service kube-system/metrics-server has a ready endpoint: without a backend it would block the deletion of namespaces",
            ],
        }
      - { generation: 1, name: user-rbac, objects: 5, state: Applied }
      - { generation: 1, name: whoami, objects: 1, state: Applied }
---
apiVersion: openmcp.cloud/v1alpha1
kind: ClusterProvider
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  name: existing
  uid: 33b05712-c75f-44ae-9fd6-9fc670d21cb5
spec:
  builtIn: existing
  class: existing
  runReplicas: 1
  verbosity: INFO
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:58:56Z"
      message: Berth runs this provider itself.
      reason: ProviderReady
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Ready
---
apiVersion: openmcp.cloud/v1alpha1
kind: ClusterProvider
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  generation: 1
  name: hosted
  uid: 740048bb-6062-469b-9d39-e412e2cb28c5
spec:
  builtIn: hosted
  class: hosted
  hosted:
    service:
      host: nodes.example.com
      type: NodePort
    storageClass: fast
    versions:
      - 1.34.3
  runReplicas: 1
  verbosity: INFO
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Berth runs this provider itself.
      reason: ProviderReady
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Ready
---
apiVersion: openmcp.cloud/v1alpha1
kind: ClusterProvider
metadata:
  creationTimestamp: "2026-12-26T06:58:54Z"
  generation: 1
  name: local
  uid: 52f1da96-f069-46a0-91f0-1bf199aa0957
spec:
  builtIn: local
  class: local
  runReplicas: 1
  verbosity: INFO
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:58:55Z"
      message: Berth runs this provider itself.
      reason: ProviderReady
      status: "True"
      type: Ready
  observedGeneration: 1
  phase: Ready
---
apiVersion: openmcp.cloud/v1alpha1
kind: PlatformService
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - openmcp.cloud/finalizer
  generation: 1
  name: dns
  uid: d6c190ac-0580-452e-ba57-04e1fe5a7bb7
spec:
  image: example.com/dns:1
  resources:
    requests:
      cpu: 10m
  roles:
    run:
      - { kind: ClusterRole, name: view }
  runReplicas: 1
  verbosity: INFO
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Job ps-dns-init has not finished.
      observedGeneration: 1
      reason: InitRunning
      status: "False"
      type: Initialized
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Waiting for the init Job.
      observedGeneration: 1
      reason: ProviderInstallationPending
      status: Unknown
      type: Ready
  observedGeneration: 1
  phase: Progressing
---
apiVersion: openmcp.cloud/v1alpha1
kind: ServiceProvider
metadata:
  creationTimestamp: "2026-12-26T06:59:01Z"
  finalizers:
    - openmcp.cloud/finalizer
  generation: 1
  name: greetings
  uid: 9dec6c0a-365f-47d1-9d10-5f1fd9e0e5a7
spec:
  image: example.com/greetings:1
  runReplicas: 2
  verbosity: INFO
status:
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Job sp-greetings-init has not finished.
      observedGeneration: 1
      reason: InitRunning
      status: "False"
      type: Initialized
    - lastTransitionTime: "2026-12-26T06:59:01Z"
      message: Waiting for the init Job.
      observedGeneration: 1
      reason: ProviderInstallationPending
      status: Unknown
      type: Ready
  observedGeneration: 1
  phase: Progressing
---
apiVersion: core.open-control-plane.io/v2alpha1
kind: ControlPlane
metadata:
  creationTimestamp: "2026-12-26T06:59:03Z"
  finalizers:
    - core.openmcp.cloud/mcp
    - request.clusters.openmcp.cloud/shop
  generation: 1
  name: shop
  namespace: default
  uid: ac126c8f-0865-4996-b05f-f0d853e5361e
spec:
  iam:
    tokens:
      - { name: admin, roleRefs: [{ kind: ClusterRole, name: cluster-admin }] }
      - {
          name: reader,
          permissions: [{ namespace: shop, rules: [{ apiGroups: [""], resources: [configmaps], verbs: [get, list] }] }],
        }
status:
  access:
    token_admin:
      name: token-admin.shop.kubeconfig
    token_reader:
      name: token-reader.shop.kubeconfig
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:03Z"
      message: Its namespace on the platform cluster is mcp--66fa4a69-7f5b-817e-b063-564669c027d2.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Meta
    - lastTransitionTime: "2026-12-26T06:59:04Z"
      message: A cluster is granted.
      observedGeneration: 1
      reason: Granted
      status: "True"
      type: ClusterRequestReady
    - lastTransitionTime: "2026-12-26T06:59:10Z"
      message: The control plane is usable.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-26T06:59:04Z"
      message: The Cluster's conditions are mirrored.
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: ClusterConditionsSynced
    - lastTransitionTime: "2026-12-26T06:59:09Z"
      message: The cluster is Ready.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: ClusterReady
    - lastTransitionTime: "2026-12-26T06:59:10Z"
      message: The kubeconfig is in Secret token-admin.shop.kubeconfig.
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: AccessReady.token_admin
    - lastTransitionTime: "2026-12-26T06:59:10Z"
      message: The kubeconfig is in Secret token-reader.shop.kubeconfig.
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: AccessReady.token_reader
    - lastTransitionTime: "2026-12-26T06:59:10Z"
      message: Every kubeconfig is delivered.
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: AllAccessReady
    - lastTransitionTime: "2026-12-26T06:59:09Z"
      message: Its API server answers.
      observedGeneration: 1
      reason: Running
      status: "True"
      type: Cluster.Ready
  observedGeneration: 1
  phase: Ready
---
apiVersion: core.openmcp.cloud/v2alpha1
kind: ManagedControlPlaneV2
metadata:
  creationTimestamp: "2026-12-26T06:59:03Z"
  finalizers:
    - core.openmcp.cloud/mcp
    - request.clusters.openmcp.cloud/older
  generation: 1
  name: older
  namespace: default
  uid: a7670506-6d7f-40df-b8a5-2dc2d897b6eb
spec:
  iam:
    tokens:
      - { name: admin, roleRefs: [{ kind: ClusterRole, name: cluster-admin }] }
status:
  access:
    token_admin:
      name: token-admin.older.kubeconfig
  conditions:
    - lastTransitionTime: "2026-12-26T06:59:03Z"
      message: Its namespace on the platform cluster is mcp--7a000bd4-8297-8e17-a815-6afc6f1b8db6.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Meta
    - lastTransitionTime: "2026-12-26T06:59:03Z"
      message: A cluster is granted.
      observedGeneration: 1
      reason: Granted
      status: "True"
      type: ClusterRequestReady
    - lastTransitionTime: "2026-12-26T06:59:11Z"
      message: The control plane is usable.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-26T06:59:03Z"
      message: The Cluster's conditions are mirrored.
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: ClusterConditionsSynced
    - lastTransitionTime: "2026-12-26T06:59:11Z"
      message: The cluster is Ready.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: ClusterReady
    - lastTransitionTime: "2026-12-26T06:59:11Z"
      message: The kubeconfig is in Secret token-admin.older.kubeconfig.
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: AccessReady.token_admin
    - lastTransitionTime: "2026-12-26T06:59:11Z"
      message: Every kubeconfig is delivered.
      observedGeneration: 1
      reason: Delivered
      status: "True"
      type: AllAccessReady
    - lastTransitionTime: "2026-12-26T06:59:11Z"
      message: Its API server answers.
      observedGeneration: 1
      reason: Running
      status: "True"
      type: Cluster.Ready
  observedGeneration: 1
  phase: Ready
