import type { V1ConfigMap, V1CustomResourceDefinition, V1Namespace, V1Secret } from '@kubernetes/client-node';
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

export type ConfigMap = Wire<V1ConfigMap>;
export const ConfigMaps: Kind<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};

export type CustomResourceDefinition = Wire<V1CustomResourceDefinition>;
export const CustomResourceDefinitions: Kind<CustomResourceDefinition> = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

export function secretText({ data }: Secret, key: string): string | undefined {
  const encoded = data?.[key];
  return encoded === undefined ? undefined : Buffer.from(encoded, 'base64').toString();
}

export function secretData(texts: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}
