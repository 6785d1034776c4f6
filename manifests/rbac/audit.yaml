# All that "berth audit", "berth explain" and "berth status" need.
# Bind it to people or pipelines, with a ClusterRoleBinding. Nobody has it by default.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-auditor
rules:
  # The rules, the sets, and how each cluster's sets are doing.
  - apiGroups: [landscape.openmcp.cloud]
    resources: [purposes, policies, resourcesets, resourcesyncs]
    verbs: [get, list, watch]
  # Who holds access is read from the requests, never from their Secrets.
  - apiGroups: [clusters.openmcp.cloud]
    resources: [clusters, clusterrequests, clusterprofiles, accessrequests]
    verbs: [get, list, watch]
  - apiGroups: [openmcp.cloud]
    resources: [clusterproviders, platformservices, serviceproviders]
    verbs: [get, list, watch]
  # Labels decide who may ask for a purpose.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  # Read only for node isolation: to explain a pod, and in a cluster with an isolated tenant.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list]
---
# The continuous audit. It reads the landscape from the caches that Berth's other roles allow.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-audit
rules:
  # Server-side apply and a list by name both carry the name, so no other tool's report is in reach.
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    resourceNames: [berth]
    verbs: [list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-audit
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-audit }
subjects:
  - { kind: ServiceAccount, name: berth, namespace: berth-system }
