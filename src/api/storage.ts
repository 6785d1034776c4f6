import type { V1PersistentVolumeClaim, V1StorageClass } from '@kubernetes/client-node';
import { clusterKind, namespacedKind, type Wire } from './meta.ts';

export type VolumeClaim = Wire<V1PersistentVolumeClaim>;
export const VolumeClaims = namespacedKind<VolumeClaim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');

export type StorageClass = Wire<V1StorageClass>;
export const StorageClasses = clusterKind<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses');
