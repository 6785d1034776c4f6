# A customer applies this to the onboarding cluster.
apiVersion: example.openmcp.cloud/v1alpha1
kind: Greeting
metadata:
  name: hello
  namespace: default
spec:
  message: Hello from a workload cluster
