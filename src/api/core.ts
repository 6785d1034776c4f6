import type { V1ConfigMap, V1CustomResourceDefinition, V1Namespace, V1Secret } from '@kubernetes/client-node';
import { clusterKind, type Kind, namespacedKind, type Wire } from './meta.ts';

export type Namespace = Wire<V1Namespace>;
export const Namespaces = clusterKind<Namespace>('v1', 'Namespace', 'namespaces');

export type Secret = Wire<V1Secret>;
export const Secrets = namespacedKind<Secret>('v1', 'Secret', 'secrets');

export type ConfigMap = Wire<V1ConfigMap>;
export const ConfigMaps = namespacedKind<ConfigMap>('v1', 'ConfigMap', 'configmaps');

export type CustomResourceDefinition = Wire<V1CustomResourceDefinition>;
export const CustomResourceDefinitions = clusterKind<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
);

export function secretText({ data }: Secret, key: string): string | undefined {
  const encoded = data?.[key];
  return encoded === undefined ? undefined : Buffer.from(encoded, 'base64').toString();
}

export function secretData(texts: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}

/** To watch for changes to the contents. */
export const SecretHeads: Kind = { ...Secrets, metadataOnly: true };
export const ConfigMapHeads: Kind = { ...ConfigMaps, metadataOnly: true };
