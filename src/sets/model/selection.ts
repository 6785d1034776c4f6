import { type Cluster, providerOrderOf } from '../../api/cluster.ts';
import { isolatesNodes, LANDSCAPE_PURPOSES, type Purpose } from '../../api/purpose.ts';
import { ADDON_PREFIX, type ResourceSet } from '../../api/resource-set.ts';
import { matches } from '../../api/selector.ts';

export type Purposes = ReadonlyMap<string, Purpose>;

/** Whether the set is meant for the cluster, be it switched on or not. Without `known`, no purpose isolates nodes. */
export function selects({ metadata, spec }: ResourceSet, cluster: Cluster, known?: Purposes): boolean {
  const {
    purposes = [],
    classes = [],
    endpoints = [],
    orderedByProvider,
    nodeIsolation,
    selector,
  } = spec.clusters ?? {};
  const has = cluster.spec.purposes ?? [];
  // Such a set is the cluster itself, and puts nothing into it.
  const buildsIt = orderedByProvider === true && spec.target === 'ClusterNamespace';
  return (
    (!orderedByProvider || providerOrderOf(cluster).sets.includes(metadata.name)) &&
    // No set reaches the landscape's own clusters by being broad.
    (buildsIt || has.every((purpose) => !LANDSCAPE_PURPOSES.includes(purpose) || purposes.includes(purpose))) &&
    (purposes.length === 0 || purposes.some((purpose) => purpose === '*' || has.includes(purpose))) &&
    (!nodeIsolation || has.some((purpose) => isolatesNodes(known?.get(purpose)))) &&
    (classes.length === 0 || classes.includes(cluster.spec.class ?? '')) &&
    endpoints.every((wanted) => cluster.status?.endpoints?.some(({ name }) => name === wanted)) &&
    matches(selector, cluster.metadata.labels)
  );
}

/** No label switches a Required set off. */
export function isEnabled({ metadata, spec }: ResourceSet, cluster: Cluster): boolean {
  if (spec.mode !== 'Addon') return true;
  const choice = cluster.metadata.labels?.[ADDON_PREFIX + metadata.name];
  return choice === 'enabled' || (choice !== 'disabled' && spec.enabledByDefault === true);
}

export function isDisabledOn(cluster: Cluster, set: string): boolean {
  return cluster.metadata.labels?.[ADDON_PREFIX + set] === 'disabled';
}

export function reaches(set: ResourceSet, cluster: Cluster, known?: Purposes): boolean {
  return selects(set, cluster, known) && isEnabled(set, cluster);
}

export function setsFor(cluster: Cluster, sets: readonly ResourceSet[], known?: Purposes): ResourceSet[] {
  return sets.filter((set) => reaches(set, cluster, known));
}
