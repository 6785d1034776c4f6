# The API server deletes a CRD's objects without admission, so the CRD is the only place to stop that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-crd-in-use
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [DELETE]
  matchConditions:
    - name: of-the-landscape
      expression: >-
        oldObject.spec.group in ['openmcp.cloud', 'clusters.openmcp.cloud', 'landscape.openmcp.cloud',
        'core.openmcp.cloud', 'core.open-control-plane.io']
  validations:
    - expression: >-
        has(oldObject.metadata.deletionTimestamp) ||
        oldObject.metadata.?annotations['landscape.openmcp.cloud/confirm-deletion'].orValue('') == oldObject.metadata.uid
      reason: Forbidden
      messageExpression: >-
        'crd-in-use: deleting CRD ' + oldObject.metadata.name + ' deletes every ' + oldObject.spec.names.kind +
        ', and the clusters, access or data that depend on them.' + (oldObject.spec.names.kind == 'Cluster' ?
        ' Delete all ClusterRequests before it, or it waits for them.' : '') + ' To do that on purpose, first run: kubectl annotate
        --overwrite crd ' + oldObject.metadata.name + ' landscape.openmcp.cloud/confirm-deletion=' + oldObject.metadata.uid
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-crd-in-use
spec:
  policyName: berth-crd-in-use
  validationActions: [Deny]
