# Generated from src/api by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.landscape.openmcp.cloud
  labels:
    openmcp.cloud/cluster: platform
spec:
  group: landscape.openmcp.cloud
  scope: Cluster
  names:
    kind: Policy
    listKind: PolicyList
    plural: policies
    singular: policy
    categories:
      - berth
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: How the landscape's rules are enforced.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: What the Policy should be.
              default: {}
              type: object
              properties:
                rules:
                  description: How each rule is enforced. Where Policies differ, the strictest wins.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        enum:
                          - class-has-provider
                          - class-unique
                          - provider-in-use
                          - class-allowed
                          - known-purpose
                          - purpose-sharing
                          - purpose-limit
                          - purpose-in-use
                          - namespace-allowed
                          - request-fits
                          - tenancy
                          - capacity
                          - cluster-in-use
                          - immutable
                          - access-allowed
                        description: The id of a built-in rule.
                      action:
                        default: Deny
                        description: Deny refuses, Warn admits with a warning, Audit admits in silence.
                        type: string
                        enum:
                          - Deny
                          - Warn
                          - Audit
