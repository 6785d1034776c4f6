# A second kube-scheduler, for the pods of isolated tenants only. The cluster's own is not touched.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection:
  leaderElect: true
  resourceNamespace: berth-isolation
  resourceName: berth-scheduler
# A sample of the nodes could miss those that the tenant has, or hold only other tenants'.
percentageOfNodesToScore: 100
# A waiting pod is to run soon after a node comes free, however long it has waited.
podMaxBackoffSeconds: 2
profiles:
  - schedulerName: berth
    plugins:
      postFilter:
        # It does not ask the extender, and would evict others' pods from nodes that the pod cannot have anyway.
        disabled: [{ name: DefaultPreemption }]
extenders:
  - urlPrefix: http://127.0.0.1:8888
    filterVerb: filter
    prioritizeVerb: prioritize
    bindVerb: bind
    # Filling a taken node outweighs all built-in scores together.
    weight: 50
    nodeCacheCapable: true
    httpTimeout: 5s
    # Without the extender, pods must wait rather than mix.
    ignorable: false
