import { isDeepStrictEqual } from 'node:util';
import { Clusters } from '../../api/cluster.ts';
import { ClusterProfiles } from '../../api/cluster-profile.ts';
import { ClusterProviders } from '../../api/cluster-provider.ts';
import { isPaused } from '../../api/meta.ts';
import { completeCluster } from '../../landscape/mutation/complete.ts';
import { type Outcome, WorkQueue } from '../../runtime/queue.ts';
import type { State } from '../../state/state.ts';

/** Sets a Cluster's class or profile once its provider has appeared, where admission could not yet. */
export function runClassResolver({ cache, landscape, log }: State, leading: AbortSignal): Promise<void> {
  async function reconcile(key: string): Promise<Outcome> {
    const cluster = cache.of(Clusters).get(key);
    if (!cluster || isPaused(cluster)) return;
    const { class: clusterClass, profile, networking } = completeCluster(cluster, landscape).spec;
    if (isDeepStrictEqual([clusterClass, profile], [cluster.spec.class, cluster.spec.profile])) return;
    await cache.patch(Clusters, cluster, { spec: { class: clusterClass, profile, networking } });
  }

  const queue = new WorkQueue({ name: 'class-resolver', log, workers: 4, reconcile });
  const unresolved = new Set<string>();
  cache.watch(Clusters, leading, ({ key, next }) => {
    unresolved.delete(key);
    if (!next || (next.spec.class && next.spec.profile)) return;
    unresolved.add(key);
    queue.add(key);
  });
  const retry = (): void => {
    for (const key of unresolved) queue.add(key);
  };
  cache.watch(ClusterProviders, leading, retry);
  cache.watch(ClusterProfiles, leading, retry);
  return queue.run(leading);
}
