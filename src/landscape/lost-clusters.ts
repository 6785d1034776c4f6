import type { Namespace } from '../api/core.ts';
import { LOST_CLUSTERS } from '../api/deletion.ts';
import type { Catalog } from './catalog.ts';

/** Their keys, oldest first. */
export function lostClustersIn(namespace: Namespace | undefined): string[] {
  return namespace?.metadata.annotations?.[LOST_CLUSTERS]?.split(',').filter(Boolean) ?? [];
}

/** Berth gives no new Cluster such a name: it would be empty, and pass for the one that had the data. */
export function isLost(clusterKey: string, { namespaces }: Catalog): boolean {
  // A catalog does not know which namespace is Berth's.
  for (const namespace of namespaces.values()) if (lostClustersIn(namespace).includes(clusterKey)) return true;
  return false;
}
