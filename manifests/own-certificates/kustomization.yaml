# Berth without cert-manager: it issues and rotates its certificates itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../workloads]
patches:
  - target: { kind: Deployment|Job }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --certificates=own }
  - target: { kind: Deployment }
    patch: |
      - { op: remove, path: /spec/template/spec/volumes }
      - { op: remove, path: /spec/template/spec/containers/0/volumeMounts }
