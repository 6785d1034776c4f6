import type { V1Namespace, V1Secret } from '@kubernetes/client-node';
import type { Kind, Wire } from './meta.ts';

export type Namespace = Wire<V1Namespace>;
export const Namespaces: Kind<Namespace> = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
};

export type Secret = Wire<V1Secret>;
export const Secrets: Kind<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
