# Generated from src/api by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: serviceproviders.openmcp.cloud
  labels:
    openmcp.cloud/cluster: platform
spec:
  group: openmcp.cloud
  scope: Cluster
  names:
    kind: ServiceProvider
    listKind: ServiceProviderList
    plural: serviceproviders
    singular: serviceprovider
    categories:
      - berth
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .status.phase
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: An operator that offers a service to customers. Berth installs it.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - image
              description: What the ServiceProvider should be.
              properties:
                image:
                  type: string
                  minLength: 1
                  description: The provider's container image.
            status:
              description: What the ServiceProvider is.
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int64
                phase:
                  description: The state, in one word.
                  type: string
                conditions:
                  description: The state, in detail.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        description: The cause, as one CamelCase word.
                      message:
                        type: string
                        description: The cause, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      observedGeneration:
                        description: The generation that was judged.
                        type: integer
                        format: int64
                resources:
                  description: The kinds that customers order on the onboarding cluster. Written by the provider.
                  type: array
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                    properties:
                      group:
                        type: string
                        description: Its API group.
                      version:
                        type: string
                        description: Its version.
                      kind:
                        type: string
                        description: Its kind.
