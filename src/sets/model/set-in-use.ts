import type { Cluster } from '../../api/cluster.ts';
import { isTerminating, keyOf } from '../../api/meta.ts';
import type { Purpose } from '../../api/purpose.ts';
import { EVERYWHERE, type ResourceSet } from '../../api/resource-set.ts';
import { inventoryIn, type SyncStatus } from '../../api/resource-sync.ts';
import { counted, listed } from '../../landscape/phrases.ts';
import type { Violation } from '../../landscape/rules/rule.ts';
import { annotationFor, contentsOf, isEmptied, isolationOf, selectionOf } from './confirmation.ts';
import { type Purposes, reaches } from './selection.ts';

export const SET_IN_USE = 'set-in-use';

export interface SyncedClusters {
  clusters: readonly Cluster[];
  purposes: Purposes;
  statusOf(cluster: Cluster): SyncStatus | undefined;
}

/** What a write would take off clusters. */
export interface Loss {
  /** The write, in words. */
  change: string;
  sets: string[];
  clusters: string[];
  /** The value of the annotation that confirms this write. */
  confirmation: string;
  /** A sentence on what the author may have meant instead. */
  hint?: string;
}

/** Without `after`, the set is being deleted. */
export function lossBySet(
  before: ResourceSet,
  after: ResourceSet | undefined,
  synced: SyncedClusters,
): Loss | undefined {
  const confirmation = after ? selectionOf(after) : EVERYWHERE;
  if (confirmation === selectionOf(before)) return undefined;
  const emptied = after && isEmptied(after, contentsOf(before));
  const stays = (cluster: Cluster): boolean =>
    after?.spec.target === before.spec.target && !emptied && reaches(after, cluster, synced.purposes);
  const clusters = holdersOf(before, synced).filter((cluster) => !stays(cluster));
  return lossOf({ ...wordsFor(before, after), confirmation }, clusters);
}

function wordsFor(before: ResourceSet, after: ResourceSet | undefined): Pick<Loss, 'change' | 'sets' | 'hint'> {
  const { name } = before.metadata;
  if (!after) {
    const isByLabel = before.spec.mode === 'Addon' && !before.spec.enabledByDefault;
    const hint = isByLabel ? 'To rename it, first enable the new name on those clusters.' : undefined;
    return { change: `deleting ResourceSet ${name}`, sets: [name], hint };
  }
  if (!isEmptied(after, contentsOf(before))) return { change: `this change to ResourceSet ${name}`, sets: [name] };
  if (contentsOf(after) !== 'Objects') return { change: `emptying ResourceSet ${name}`, sets: [name] };
  const lost = after.spec.from?.length ? 'resources' : 'from';
  return { change: `taking spec.${lost} out of ResourceSet ${name}`, sets: [`that part of ${name}`] };
}

export function lossByPurpose(after: Purpose, sets: readonly ResourceSet[], synced: SyncedClusters): Loss | undefined {
  const { name } = after.metadata;
  const purposes = new Map(synced.purposes).set(name, after);
  const losses = sets
    .filter(({ spec }) => spec.clusters?.nodeIsolation)
    .flatMap((set) => holdersOf(set, synced).map((cluster) => ({ set, cluster })))
    .filter(({ set, cluster }) => !reaches(set, cluster, purposes));
  const names = [...new Set(losses.map(({ set }) => set.metadata.name))];
  return lossOf(
    { change: `ending the nodeIsolation of Purpose ${name}`, sets: names, confirmation: isolationOf(after) },
    losses.map(({ cluster }) => cluster),
  );
}

export function reachOf({ sets, clusters }: Loss): string {
  return `${listed(sets)} from ${counted(clusters.length, 'cluster')} (${listed(clusters)})`;
}

export function refusalOf(loss: Loss): Violation {
  const when = loss.confirmation === EVERYWHERE ? 'first give it' : 'give it';
  return {
    rule: SET_IN_USE,
    message: `${loss.change} would uninstall ${reachOf(loss)}`,
    advice: `${loss.hint ? `${loss.hint} ` : ''}If you mean that, ${when} the annotation ${annotationFor(loss.confirmation)}`,
  };
}

function holdersOf(set: ResourceSet, { clusters, purposes, statusOf }: SyncedClusters): Cluster[] {
  return clusters.filter(
    (cluster) =>
      !isTerminating(cluster) &&
      reaches(set, cluster, purposes) &&
      inventoryIn(statusOf(cluster), set.spec.target).some(
        (entry) => entry.set === set.metadata.name && !entry.leftBehind,
      ),
  );
}

function lossOf(words: Omit<Loss, 'clusters'>, clusters: Cluster[]): Loss | undefined {
  const keys = [...new Set(clusters.map(({ metadata }) => keyOf(metadata)))].sort();
  return keys.length > 0 ? { ...words, clusters: keys } : undefined;
}
