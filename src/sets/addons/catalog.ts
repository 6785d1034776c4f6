import { type Cluster, Clusters } from '../../api/cluster.ts';
import { keyOf, refOf } from '../../api/meta.ts';
import { type ResourceSet, ResourceSets } from '../../api/resource-set.ts';
import { ResourceSyncs, type SetReport } from '../../api/resource-sync.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isNotFound } from '../../kube/errors.ts';
import { didYouMean } from '../../landscape/phrases.ts';
import { isEnabled, selects } from '../model/selection.ts';
import { ownNamespace } from '../model/values.ts';
import { IMPORTED_FROM } from './bundle.ts';
import { CANAL } from './canal.ts';

const DESCRIPTION = 'kubernetes.io/description';

/** An addon, across the landscape. */
export interface AddonRow {
  name: string;
  description: string;
  enabledByDefault: boolean;
  /** How many Clusters it selects, */
  selected: number;
  /** and the keys of those that have it switched on. */
  enabledOn: string[];
}

/** A set, on one cluster. The state and the messages are sync's, and absent until it has reported. */
export interface ClusterRow extends Partial<Pick<SetReport, 'state' | 'objects'>> {
  name: string;
  choice: 'required' | 'enabled' | 'disabled';
  messages: string[];
}

export async function listAddons(client: KubeClient): Promise<AddonRow[]> {
  const [sets, { items: clusters }] = await Promise.all([readSets(client), client.list(Clusters)]);
  return sets.filter(isAddon).map((set) => {
    const selected = clusters.filter((cluster) => selects(set, cluster));
    const { [DESCRIPTION]: description, [IMPORTED_FROM]: origin } = set.metadata.annotations ?? {};
    return {
      name: set.metadata.name,
      description: description ?? (origin ? `Imported from ${origin}` : ''),
      enabledByDefault: set.spec.enabledByDefault ?? false,
      selected: selected.length,
      enabledOn: selected.filter((cluster) => isEnabled(set, cluster)).map(({ metadata }) => keyOf(metadata)),
    };
  });
}

/** With the Required sets, so that one sees all that the cluster gets. */
export async function listForCluster(client: KubeClient, key: string): Promise<ClusterRow[]> {
  const [sets, cluster] = await Promise.all([readSets(client), readCluster(client, key)]);
  const ref = { namespace: ownNamespace(cluster.metadata), name: cluster.metadata.name };
  const { status } = (await client.get(ResourceSyncs, ref)) ?? {};
  return sets
    .filter((set) => selects(set, cluster))
    .map((set): ClusterRow => {
      const { name } = set.metadata;
      const target = set.spec.target === 'UserCluster' ? status?.userCluster : status?.clusterNamespace;
      const { state, objects, messages = [], unhealthy = [] } = target?.sets?.find((one) => one.name === name) ?? {};
      const enabled = isEnabled(set, cluster);
      const blocked = target?.blocked && (enabled || state) ? [target.blocked.message] : [];
      const choice = enabled ? 'enabled' : 'disabled';
      return {
        name,
        choice: isAddon(set) ? choice : 'required',
        state,
        objects,
        messages: [...blocked, ...messages, ...unhealthy],
      };
    });
}

export async function readSets(client: KubeClient): Promise<ResourceSet[]> {
  const { items } = await client.list(ResourceSets).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
    throw new Error('This cluster has no ResourceSets. Use the platform cluster\'s kubeconfig, or run "berth init".');
  });
  return items;
}

/** A name without a namespace will do, where only one Cluster has it. */
export async function readCluster(client: KubeClient, key: string): Promise<Cluster> {
  const ref = refOf(key);
  const exact = ref.namespace && (await client.get(Clusters, ref));
  if (exact) return exact;
  const { items } = await client.list(Clusters);
  const [only, ...others] = items.filter(({ metadata }) => metadata.name === key);
  if (only && others.length === 0) return only;
  if (only)
    throw new Error(`Several Clusters are named ${key}. Give the namespace too, as in ${keyOf(only.metadata)}.`);
  const known = items.map(({ metadata }) => (ref.namespace ? keyOf(metadata) : metadata.name));
  throw new Error(`There is no Cluster ${key}. ${didYouMean(key, known)}"berth status" lists them.`);
}

export function unknownAddon(name: string, sets: readonly ResourceSet[]): Error {
  if (name === CANAL.name) return new Error('Canal is not imported. Run "berth addon import canal".');
  const names = sets.map(({ metadata }) => metadata.name);
  return new Error(`There is no addon ${name}. ${didYouMean(name, names)}"berth addon list" shows them.`);
}

export function isAddon(set: ResourceSet): boolean {
  return set.spec.mode === 'Addon';
}
