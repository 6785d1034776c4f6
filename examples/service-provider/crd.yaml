# What customers order. The provider's init installs it on the onboarding cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: greetings.example.openmcp.cloud
  labels: { openmcp.cloud/cluster: onboarding }
spec:
  group: example.openmcp.cloud
  scope: Namespaced
  names: { kind: Greeting, plural: greetings }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        - { name: Phase, type: string, jsonPath: .status.phase }
        - { name: Cluster, type: string, jsonPath: .status.cluster }
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [message]
              properties:
                message: { type: string, maxLength: 1000, description: What the web server answers. }
            status:
              type: object
              properties:
                phase: { type: string, description: "Pending, Deployed or Running." }
                cluster: { type: string, description: The workload cluster. }
                namespace: { type: string, description: Its namespace there. }
