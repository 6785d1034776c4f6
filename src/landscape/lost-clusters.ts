import type { Namespace } from '../api/core.ts';
import { LOST_CLUSTERS } from '../api/deletion.ts';
import { namespacedName } from '../api/meta.ts';
import type { Catalog } from './catalog.ts';

/** Oldest first. */
export function lostClustersIn(namespace: Namespace | undefined): string[] {
  return namespace?.metadata.annotations?.[LOST_CLUSTERS]?.split(',').filter(Boolean) ?? [];
}

/** Berth gives no new Cluster such a name: it would be empty, and pass for the one that had the data. */
export function isLost(clusterKey: string, { namespaces }: Catalog): boolean {
  const { namespace, name } = namespacedName(clusterKey);
  return lostClustersIn(namespaces.get(namespace)).includes(name);
}
