# A namespace with the annotation example.com/classes, such as "local,kind", gets clusters of those classes alone.
apiVersion: landscape.openmcp.cloud/v1alpha1
kind: Policy
metadata:
  name: team-classes
spec:
  rules:
    - name: team-class
      kinds: [Placement]
      expression: >-
        !('example.com/classes' in namespaceObject.metadata.annotations) ||
        cluster.spec.class in namespaceObject.metadata.annotations['example.com/classes'].split(',')
      message: This team may not use clusters of that class
