# Only openMCP's and Berth's kinds are registered, so no Pod, Lease or Namespace ever depends on Berth.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: berth
  annotations:
    cert-manager.io/inject-ca-from: berth-system/berth-serving
webhooks:
  # Placement. It has no matchConditions: they cost time on the busiest path, and Berth's own requests need it too.
  - name: requests.landscape.openmcp.cloud
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: berth-system, name: berth, path: /mutate }
    rules:
      - apiGroups: [clusters.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusterrequests]
        operations: [CREATE]
    # A real create holds room in memory.
    sideEffects: NoneOnDryRun
    failurePolicy: Fail
    timeoutSeconds: 3

  - name: objects.landscape.openmcp.cloud
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: berth-system, name: berth, path: /mutate }
    rules:
      - apiGroups: [clusters.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusterrequests]
        operations: [UPDATE]
      - apiGroups: [clusters.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusters, clusterprofiles, accessrequests]
        operations: [CREATE, UPDATE]
      - apiGroups: [openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusterproviders, platformservices, serviceproviders]
        operations: [CREATE, UPDATE]
      - apiGroups: [landscape.openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [purposes, policies, resourcesets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: not-berth
        expression: request.userInfo.username != 'system:serviceaccount:berth-system:berth'
      - name: not-terminating
        expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 3

  # Fails open: a finalizer can be removed while Berth is down.
  - name: deletions.landscape.openmcp.cloud
    admissionReviewVersions: [v1]
    clientConfig:
      service: { namespace: berth-system, name: berth, path: /mutate }
    rules:
      - apiGroups: [clusters.openmcp.cloud, openmcp.cloud]
        apiVersions: [v1alpha1]
        resources: [clusters, clusterrequests, accessrequests, clusterproviders]
        operations: [UPDATE]
    matchConditions:
      - name: terminating
        expression: has(oldObject.metadata.deletionTimestamp)
      - name: not-a-controller
        expression: >-
          !(request.userInfo.username in ['system:serviceaccount:berth-system:berth', 'system:kube-controller-manager',
          'system:serviceaccount:kube-system:generic-garbage-collector'])
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 3
