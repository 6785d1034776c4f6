# Requests from a namespace with the label "eu" go only to clusters labelled region=eu.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata:
  name: data-residency
spec:
  rules:
    - name: eu-data-stays-in-eu
      kinds: [Placement]
      expression: >-
        !('eu' in namespaceObject.metadata.labels) || cluster.metadata.labels.?region.orValue('') == 'eu'
      message: EU tenants need an EU cluster
