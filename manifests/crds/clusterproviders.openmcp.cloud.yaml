# Generated from src/api by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterproviders.openmcp.cloud
  labels:
    openmcp.cloud/cluster: platform
spec:
  group: openmcp.cloud
  scope: Cluster
  names:
    kind: ClusterProvider
    listKind: ClusterProviderList
    plural: clusterproviders
    singular: clusterprovider
    categories:
      - berth
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Class
          type: string
          jsonPath: .spec.class
        - name: Built-In
          type: string
          jsonPath: .spec.builtIn
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Image
          type: string
          jsonPath: .spec.image
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.class
        - jsonPath: .status.phase
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          description: The operator that runs all Clusters of one class.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: What the ClusterProvider should be.
              properties:
                class:
                  description: "The class of Clusters that it is responsible for. Default: its name."
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                builtIn:
                  description: A provider that Berth itself runs, instead of image.
                  type: string
                  enum:
                    - local
                    - existing
                    - kind
                image:
                  description: The provider's container image.
                  type: string
                  minLength: 1
            status:
              description: What the ClusterProvider is.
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
