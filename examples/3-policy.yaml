# The tutorial's rule.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata:
  name: small-requests
spec:
  rules:
    - name: at-most-2-cpus
      kinds: [ClusterRequest]
      expression: quantity(object.spec.?requirements.?resources.?cpu.orValue('0')) <= quantity('2')
      message: A request may take at most 2 CPUs
