import type { Cluster } from '../../api/cluster.ts';
import type { ClusterProvider } from '../../api/cluster-provider.ts';
import { findCondition } from '../../api/conditions.ts';
import { LEFT_BEHIND } from '../../api/deletion.ts';
import { keyOf } from '../../api/meta.ts';
import { ADDON_PREFIX, target as targets } from '../../api/resource-set.ts';
import { type Holding, type InventoryEntry, inventoryIn, type ResourceSync } from '../../api/resource-sync.ts';
import { counted, listed } from '../../landscape/phrases.ts';
import { isTenantSet } from '../../sets/model/tenant-set.ts';
import { type Finding, notice } from './finding.ts';

/** What Berth has put into a cluster, and neither keeps up nor deletes. */
export function leftBehindIn(cluster: Cluster, { status }: ResourceSync): Finding[] {
  return targets.options.flatMap((target) => {
    const holdings = new Map(status?.holdings?.filter((one) => one.target === target).map((one) => [one.set, one]));
    // A holding says so at once, and an entry only when sync has reached the cluster.
    const left = inventoryIn(status, target).filter(({ set, leftBehind, origin }) => {
      const state = holdings.get(set)?.state;
      return state === 'LeftBehind' || (leftBehind && (state !== 'Uninstalling' || origin === 'Unknown'));
    });
    return [...new Set(left.map(({ set }) => set))].map((set) => {
      const entries = left.filter((entry) => entry.set === set);
      const names = listed(entries.map((entry) => `${entry.kind} ${keyOf(entry)}`).sort());
      const owner = isTenantSet(set) ? `ClusterRequest ${requestOf(set)}` : `ResourceSet ${set}`;
      return notice('left-behind', cluster, {
        about: set,
        message: `Cluster ${keyOf(cluster.metadata)} still has ${counted(entries.length, 'object')} of ${owner} (${names})`,
        advice: adviceOn(set, entries, holdings.get(set)),
      });
    });
  });
}

/** A cluster's own namespace goes only with a Cluster that was seen to be deleted. */
export function withoutCluster(sync: ResourceSync): Finding {
  const { namespace } = sync.metadata;
  return notice('left-behind', sync, {
    message: `Namespace ${namespace} belongs to Cluster ${keyOf(sync.spec.clusterRef)}, which does not exist`,
    advice: `Restore the Cluster. If it is gone for good, delete the namespace, which erases what is left of it.`,
  });
}

/** The data that a built-in provider holds for Clusters that are gone. Each line says what to do about it. */
export function heldBy(provider: ClusterProvider): Finding[] {
  const condition = findCondition(provider.status?.conditions, LEFT_BEHIND);
  if (condition?.status !== 'True') return [];
  return (condition.message ?? '').split('\n').map((line) => {
    const [message = '', ...advice] = line.split('. ');
    return notice('left-behind', provider, { about: message, message, advice: advice.join('. ') });
  });
}

function adviceOn(set: string, entries: InventoryEntry[], holding: Holding | undefined): string {
  if (isTenantSet(set)) return 'Create the request again to use them, or delete the namespace in the cluster.';
  if (holding?.state === 'LeftBehind') {
    const removal = holding.disabled
      ? 'delete them in the cluster'
      : `uninstall it here with the Cluster's label ${ADDON_PREFIX}${set}=disabled`;
    return `${holding.message} Give the cluster the set again, or ${removal}.`;
  }
  const cause = entries.some(({ origin }) => origin === 'Unknown')
    ? 'Berth cannot tell whether it made them.'
    : 'The set does not list them, and Berth did not see them leave it.';
  return `${cause} Put them into a set, or delete them in the cluster.`;
}

/** A namespace has no dot in its name. */
function requestOf(tenantSet: string): string {
  return tenantSet.slice(tenantSet.indexOf('.') + 1).replace('.', '/');
}
