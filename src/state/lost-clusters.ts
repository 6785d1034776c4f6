import { Namespaces } from '../api/core.ts';
import { LOST_CLUSTERS } from '../api/deletion.ts';
import { lostClustersIn } from '../landscape/lost-clusters.ts';
import type { State } from './state.ts';

/** With the longest names, this many fill half of what an object's annotations may hold. */
const MAX_KEYS = 400;

/** Records that a Cluster is lost, or that it is back. The record is on Berth's namespace: the Cluster's may be gone too. */
export async function setLost(clusterKey: string, lost: boolean, state: State): Promise<void> {
  const namespace = state.cache.of(Namespaces).get(state.namespace);
  const known = lostClustersIn(namespace);
  if (!namespace || known.includes(clusterKey) === lost) return;
  // The oldest makes room, but none that a request names: that one would be recorded again at once.
  const isFull = known.length >= MAX_KEYS;
  const leaving = lost ? isFull && known.find((key) => state.landscape.requestsNaming(key).length === 0) : clusterKey;
  if (leaving === undefined) return;
  const keys = [...known.filter((key) => key !== leaving), ...(lost ? [clusterKey] : [])];
  const annotations = { [LOST_CLUSTERS]: keys.join() || null };
  await state.cache.patch(Namespaces, namespace, { metadata: { annotations } });
}
