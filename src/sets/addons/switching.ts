import { type Cluster, Clusters } from '../../api/cluster.ts';
import { keyOf } from '../../api/meta.ts';
import { ADDON_PREFIX, type ResourceSet } from '../../api/resource-set.ts';
import type { KubeClient } from '../../kube/client.ts';
import { listed } from '../../landscape/phrases.ts';
import { selects, setsFor } from '../model/selection.ts';
import { isAddon, readCluster, readSets, unknownAddon } from './catalog.ts';

export type Choice = 'enabled' | 'disabled';

/** Sets the Cluster's label, and returns a line for the user. Sync does the rest. */
export async function switchAddon(client: KubeClient, name: string, key: string, choice: Choice): Promise<string> {
  const [sets, cluster] = await Promise.all([readSets(client), readCluster(client, key)]);
  const set = sets.find(({ metadata }) => metadata.name === name);
  if (!set) throw unknownAddon(name, sets);
  const objection = (choice === 'enabled' ? objectionToEnabling : objectionToDisabling)(set, cluster, sets);
  if (objection) throw new Error(objection);

  const where = keyOf(cluster.metadata);
  if (!isAddon(set)) return `${name} is Required, so ${where} always has it.`;
  if (cluster.metadata.labels?.[ADDON_PREFIX + name] === choice) return `${name} is already ${choice} on ${where}.`;
  await client.patch(Clusters, cluster.metadata, { metadata: { labels: { [ADDON_PREFIX + name]: choice } } });
  return `${name} is ${choice} on ${where}. Follow it with: berth addon list --cluster ${where}`;
}

export function objectionToEnabling(set: ResourceSet, cluster: Cluster, sets: ResourceSet[]): string | undefined {
  const [name, where] = [set.metadata.name, keyOf(cluster.metadata)];
  if (!selects(set, cluster)) {
    const { class: clusterClass = 'none', purposes = [] } = cluster.spec;
    const facts = `class ${clusterClass}, purposes ${listed(purposes) || 'none'}`;
    return `${name} does not select ${where} (${facts}). Change spec.clusters of the ResourceSet; a platform or onboarding cluster needs its purpose named there.`;
  }
  const present = new Set(setsFor(cluster, sets).map(({ metadata }) => metadata.name));
  const missing = (set.spec.dependsOn ?? []).filter((dependency) => !present.has(dependency));
  if (missing.length === 0) return undefined;
  return `${name} depends on ${listed(missing)}, which ${where} does not have. Enable that first.`;
}

export function objectionToDisabling(set: ResourceSet, cluster: Cluster, sets: ResourceSet[]): string | undefined {
  const { name } = set.metadata;
  if (!isAddon(set)) return `${name} is Required, and cannot be disabled. "berth addon list" shows what can.`;
  const dependents = setsFor(cluster, sets).filter(({ spec }) => spec.dependsOn?.includes(name));
  if (dependents.length === 0) return undefined;
  const names = listed(dependents.map(({ metadata }) => metadata.name));
  return `${name} is needed by ${names} on ${keyOf(cluster.metadata)}. Disable that first.`;
}
