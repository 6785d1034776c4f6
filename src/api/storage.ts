import type { V1PersistentVolumeClaim, V1StorageClass } from '@kubernetes/client-node';
import type { Kind, Wire } from './meta.ts';

export type VolumeClaim = Wire<V1PersistentVolumeClaim>;
export const VolumeClaims: Kind<VolumeClaim> = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  plural: 'persistentvolumeclaims',
  namespaced: true,
};

export type StorageClass = Wire<V1StorageClass>;
export const StorageClasses: Kind<StorageClass> = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  plural: 'storageclasses',
  namespaced: false,
};
