# An administrator applies this to the platform cluster, with the image that the Dockerfile builds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: greetings-provider
rules:
  # Access to a shared cluster is granted only to those with this verb.
  - apiGroups: [clusters.openmcp.cloud]
    resources: [clusters]
    verbs: [access]
  - apiGroups: [openmcp.cloud]
    resources: [serviceproviders, serviceproviders/status]
    resourceNames: [greetings]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: greetings-provider
  namespace: berth-system
rules:
  - apiGroups: [clusters.openmcp.cloud]
    resources: [clusterrequests, accessrequests]
    verbs: [get, create, delete]
  # Kubeconfigs arrive in Secrets beside the requests.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
---
apiVersion: openmcp.cloud/v1alpha1
kind: ServiceProvider
metadata:
  name: greetings
spec:
  image: greetings-provider:dev
  metrics: { disabled: true }
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { memory: 256Mi }
  roles:
    init:
      - { kind: ClusterRole, name: greetings-provider }
      - { kind: Role, name: greetings-provider }
    run:
      - { kind: ClusterRole, name: greetings-provider }
      - { kind: Role, name: greetings-provider }
