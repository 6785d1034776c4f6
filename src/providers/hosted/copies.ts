import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../api/cluster.ts';
import type { ClusterProvider } from '../../api/cluster-provider.ts';
import { type Secret, Secrets } from '../../api/core.ts';
import { headOf, keyOf, type NamespacedName } from '../../api/meta.ts';
import { cut } from '../../landscape/names.ts';
import { ownNamespace } from '../../sets/model/values.ts';
import type { State } from '../../state/state.ts';
import type { Obstacle } from './obstacles.ts';
import { type HostedValues, hostedValuesOf } from './values.ts';

const CREDENTIALS = 'cloud-credentials';

/**
 * Brings the provider's pull Secrets and the cluster's cloud credentials into its own namespace, as a pod can use no
 * other. A copy outlasts a source that is missing.
 */
export async function copySecrets(
  cluster: Cluster,
  provider: ClusterProvider,
  state: State,
): Promise<{ values: HostedValues; obstacle?: Obstacle }> {
  const { client, secrets } = state;
  const namespace = ownNamespace(cluster.metadata);
  let obstacle: Obstacle | undefined;

  async function copy(from: NamespacedName, name: string): Promise<Secret | undefined> {
    const [source, current] = await Promise.all([secrets.get(from), secrets.get({ namespace, name })]);
    if (!source) obstacle ??= { reason: 'SecretMissing', message: `Secret ${keyOf(from)} does not exist. Create it.` };
    if (!source || (current && isDeepStrictEqual(source.data, current.data))) return current;
    return client.apply(Secrets, { ...headOf(Secrets, { namespace, name }), type: source.type, data: source.data });
  }

  const pullSecrets: { name: string }[] = [];
  for (const given of provider.spec.imagePullSecrets ?? []) {
    const name = cut(`pull-${given.name}`, 253);
    if (await copy({ namespace: state.namespace, name: given.name }, name)) pullSecrets.push({ name });
  }
  const [config] = cluster.spec.clusterConfigs ?? [];
  const credentials = config && (await copy({ ...config, namespace: cluster.metadata.namespace ?? '' }, CREDENTIALS));
  if (!config && hostedValuesOf(cluster).credentialsVersion)
    await client.delete(Secrets, { namespace, name: CREDENTIALS });
  const credentialsVersion = config ? credentials?.metadata.resourceVersion : '';
  return { values: { pullSecrets: JSON.stringify(pullSecrets), credentialsVersion }, obstacle };
}
