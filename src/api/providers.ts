import { ClusterProviders } from './cluster-provider.ts';
import { isA, type Kind, type KubeObject } from './meta.ts';
import type { DeployedProvider } from './provider-deployment.ts';
import { PlatformServices, ServiceProviders } from './service-provider.ts';

/** A ClusterProvider is deployed like the others, unless it is built in. */
export const PROVIDER_KINDS: readonly Kind<DeployedProvider>[] = [
  ClusterProviders as Kind<DeployedProvider>,
  PlatformServices,
  ServiceProviders,
];

export function isProvider(object: KubeObject): object is DeployedProvider {
  return PROVIDER_KINDS.some((kind) => isA<KubeObject>(kind, object));
}
