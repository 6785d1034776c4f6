# For the onboarding cluster. The kubeconfigs arrive in the Secrets token-admin.shop.kubeconfig and
# token-reader.shop.kubeconfig.
apiVersion: core.open-control-plane.io/v2alpha1
kind: ControlPlane
metadata:
  name: shop
  namespace: default
spec:
  iam:
    tokens:
      - name: admin
        roleRefs:
          - { kind: ClusterRole, name: cluster-admin }
      - name: reader
        permissions:
          - namespace: shop
            rules:
              - apiGroups: [""]
                resources: [configmaps]
                verbs: [get, list]
