apiVersion: landscape.openmcp.cloud/v1alpha1
kind: ResourceSet
metadata:
  name: default-storage-class
  annotations:
    kubernetes.io/description: A StorageClass for volume claims that name none.
spec:
  clusters: { classes: [local, hosted] }
  mode: Addon
  resources:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: standard
        annotations: { storageclass.kubernetes.io/is-default-class: "true" }
      # Without a CSI driver, claims bind to the volumes that the cluster's owner makes.
      provisioner: ${{ cluster.annotations['landscape.openmcp.cloud/storage-provisioner'] ?? 'kubernetes.io/no-provisioner' }}
      # A disk must be in the zone of its pod, which is not known before.
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
