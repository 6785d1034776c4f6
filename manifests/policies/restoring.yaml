# A request with this label skips the webhooks, so that "berth restore" works while Berth is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-restoring
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{ key: landscape.openmcp.cloud/restoring, operator: Exists }]
    resourceRules:
      - apiGroups: [clusters.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusterrequests]
        operations: [CREATE]
  validations:
    - expression: request.userInfo.username == 'system:serviceaccount:berth-system:berth'
      reason: Forbidden
      message: 'restoring: only "berth restore" sets the label landscape.openmcp.cloud/restoring. Remove it.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-restoring
spec:
  policyName: berth-restoring
  validationActions: [Deny]
