import { isDeepStrictEqual } from 'node:util';
import { type Cluster, Clusters } from '../api/cluster.ts';
import { ClusterProfiles } from '../api/cluster-profile.ts';
import { ClusterProviders } from '../api/cluster-provider.ts';
import { isPaused } from '../api/meta.ts';
import { completeCluster } from '../landscape/mutation/complete.ts';
import type { Index } from '../runtime/cache.ts';
import { controller, EVERYTHING, on } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';

const UNRESOLVED: Index<Cluster> = {
  kind: Clusters,
  keyOf: ({ spec }) => (spec.class && spec.profile ? undefined : EVERYTHING),
};

/** Sets a Cluster's class or profile once its provider has appeared, where admission could not yet. */
export const classResolver = controller('class-resolver', ({ cache, landscape }: State) => {
  const unresolved = (): Cluster[] => cache.lookUp(UNRESOLVED, EVERYTHING);
  return {
    for: Clusters,
    watches: [on(ClusterProviders, unresolved), on(ClusterProfiles, unresolved)],
    workers: 4,
    async reconcile(cluster: Cluster): Promise<undefined> {
      if (!UNRESOLVED.keyOf(cluster) || isPaused(cluster)) return;
      const { class: clusterClass, profile, networking } = completeCluster(cluster, landscape).spec;
      if (isDeepStrictEqual([clusterClass, profile], [cluster.spec.class, cluster.spec.profile])) return;
      await cache.patch(Clusters, cluster, { spec: { class: clusterClass, profile, networking } });
    },
  };
});
