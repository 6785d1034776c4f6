# No request takes more than 8 CPUs, except one that is being moved.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata:
  name: request-quota
spec:
  rules:
    - name: at-most-8-cpus
      kinds: [ClusterRequest]
      expression: quantity(object.spec.?requirements.?resources.?cpu.orValue('0')) <= quantity('8')
      message: A request may take at most 8 CPUs
  exceptions:
    - rule: at-most-8-cpus
      kind: ClusterRequest
      namespace: analytics
      name: warehouse
      until: "2099-12-31"
      reason: It is being split into shards
