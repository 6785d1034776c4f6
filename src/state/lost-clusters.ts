import { Namespaces } from '../api/core.ts';
import { LOST_CLUSTERS } from '../api/deletion.ts';
import { namespacedName } from '../api/meta.ts';
import { lostClustersIn } from '../landscape/lost-clusters.ts';
import type { State } from './state.ts';

/** With the longest names, this many fill half of what an object's annotations may hold. */
const MAX_NAMES = 500;

/** Records on its namespace that a Cluster is lost, or that it is back. */
export async function setLost(clusterKey: string, lost: boolean, { cache }: State): Promise<void> {
  const { namespace: home, name } = namespacedName(clusterKey);
  const namespace = cache.of(Namespaces).get(home);
  const known = lostClustersIn(namespace);
  if (!namespace || known.includes(name) === lost) return;
  const names = lost ? [...known, name].slice(-MAX_NAMES) : known.filter((other) => other !== name);
  await cache.patch(Namespaces, namespace, { metadata: { annotations: { [LOST_CLUSTERS]: names.join() || null } } });
}
