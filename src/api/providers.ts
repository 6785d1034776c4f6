import { ClusterProviders } from './cluster-provider.ts';
import { isA, type KubeObject } from './meta.ts';
import type { DeployedProvider } from './provider-deployment.ts';
import { PlatformServices, ServiceProviders } from './service-provider.ts';

export const PROVIDER_KINDS = [ClusterProviders, PlatformServices, ServiceProviders] as const;

export function isProvider(object: KubeObject): object is DeployedProvider {
  return PROVIDER_KINDS.some((kind) => isA<KubeObject>(kind, object));
}
