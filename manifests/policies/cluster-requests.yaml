# A request that is stored counts against its tenant. So a tenant can neither make it vanish before Berth has released
# what it holds, nor turn it into a request for something else. Both hold without Berth's webhooks.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-cluster-requests
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [clusters.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusterrequests]
        operations: [UPDATE]
  matchConditions:
    - name: not-berth
      expression: request.userInfo.username != 'system:serviceaccount:berth-system:berth'
    - name: has-a-cluster
      expression: oldObject.?status.?cluster.hasValue() || has(oldObject.spec.clusterRef)
  variables:
    - name: cluster
      expression: "oldObject.?status.?cluster.hasValue() ? oldObject.status.cluster : oldObject.spec.clusterRef"
    - name: mayAccess
      expression: >-
        authorizer.group('clusters.openmcp.cloud').resource('clusters')
          .namespace(variables.cluster.namespace).name(variables.cluster.name).check('access').allowed()
    - name: dropped
      expression: >-
        oldObject.metadata.?finalizers.orValue([]).filter(name, !(name in object.metadata.?finalizers.orValue([])) &&
          (name == 'clusters.openmcp.cloud/request' || name.startsWith('landscape.openmcp.cloud/')))
    - { name: amounts, expression: "object.spec.?requirements.?resources.orValue({})" }
    - { name: oldAmounts, expression: "oldObject.spec.?requirements.?resources.orValue({})" }
    - name: sameAmounts
      expression: >-
        variables.amounts == variables.oldAmounts ||
        (size(variables.amounts) == size(variables.oldAmounts) && variables.amounts.all(name, name in variables.oldAmounts &&
          quantity(string(variables.amounts[name])) == quantity(string(variables.oldAmounts[name]))))
  validations:
    - expression: size(variables.dropped) == 0 || variables.mayAccess
      reason: Forbidden
      messageExpression: >-
        'access-allowed: ' + request.userInfo.username + ' may not remove the finalizer ' + variables.dropped[0] + ' of ClusterRequest ' +
        request.namespace + '/' + object.metadata.name + '. Berth removes it once the request is deleted, is not paused, and has ' +
        'given back what it holds. Wait for that, or ask someone with the verb "access" on its Cluster.'
    - expression: >-
        (object.spec.purpose == oldObject.spec.purpose && object.spec.?tenantNamespace == oldObject.spec.?tenantNamespace &&
          object.spec.?clusterRef == oldObject.spec.?clusterRef && variables.sameAmounts) || variables.mayAccess
      reason: Forbidden
      message: "immutable: the spec of a ClusterRequest cannot change. Put it back. Or file a new request, and delete this one when its cluster is no longer needed."
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-cluster-requests
spec:
  policyName: berth-cluster-requests
  validationActions: [Deny]
