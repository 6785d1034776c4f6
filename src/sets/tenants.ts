import { type Cluster, Clusters } from '../api/cluster.ts';
import { type ClusterRequest, ClusterRequests } from '../api/cluster-request.ts';
import { Label } from '../api/keys.ts';
import { hasFinalizer, isPaused, isTerminating, keyOf } from '../api/meta.ts';
import { inventoryIn, ResourceSyncs, type SyncStatus, TENANT_FINALIZER } from '../api/resource-sync.ts';
import type { Landscape } from '../landscape/landscape.ts';
import { controller, type Outcome, on } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';
import type { RenderedSet } from './model/render.ts';
import { hasLeft, tenantCondition } from './model/tenant-progress.ts';
import { isSystemNamespace, isTenantSet, tenantSet, tenantSetName } from './model/tenant-set.ts';
import { ownNamespace } from './model/values.ts';

/** The tenant namespaces that a cluster is to hold, or to lose. None is made before its request has the finalizer. */
export function tenantSetsOf(clusterKey: string, { landscape, namespace }: State): RenderedSet[] {
  return tenantsOf(clusterKey, landscape)
    .filter((request) => hasFinalizer(request, TENANT_FINALIZER))
    .filter(({ spec }) => !isSystemNamespace(spec.tenantNamespace ?? '', namespace, landscape))
    .map((request) => tenantSet(request, landscape.purposes.get(request.spec.purpose)));
}

/** A Cluster that holds the namespace of a request that Berth does not know must not go with its last other request. */
export async function preserveForUnknownTenants(
  cluster: Cluster,
  status: SyncStatus | undefined,
  state: State,
): Promise<void> {
  if (isPaused(cluster) || cluster.metadata.labels?.[Label.deleteWithoutRequests] !== 'true') return;
  const known = tenantsOf(keyOf(cluster.metadata), state.landscape).map(({ metadata }) => tenantSetName(metadata));
  const unknown = inventoryIn(status, 'UserCluster').find(
    ({ set, kind, leftBehind }) => leftBehind && kind === 'Namespace' && isTenantSet(set) && !known.includes(set),
  );
  if (!unknown) return;
  await state.cache.patch(Clusters, cluster, { metadata: { labels: { [Label.deleteWithoutRequests]: 'false' } } });
  const message = `The tenant namespace ${unknown.name} has no request, and may hold data. So Berth has set the label ${Label.deleteWithoutRequests} to "false". Set it back once the request is restored or the namespace is deleted.`;
  state.events.record(cluster, { type: 'Warning', reason: 'RequestUnknown', message });
}

/**
 * The requests' side of tenant namespaces: the finalizer, which keeps the claim until the namespace is gone, and the
 * condition. It goes by the ResourceSync alone, so it does not matter which process writes to the cluster.
 */
export const tenantController = controller('tenants', (state: State) => ({
  watches: [
    on(ClusterRequests, ({ next }) => next?.spec.tenantNamespace && next),
    on(Clusters, ({ key }) => tenantsOf(key, state.landscape)),
    on(ResourceSyncs, ({ object }) => tenantsOf(keyOf(object.spec.clusterRef), state.landscape)),
  ],
  workers: 8,
  reconcile: (key: string) => reconcile(key, state),
}));

async function reconcile(key: string, { cache, landscape, namespace: home }: State): Promise<Outcome> {
  let request = cache.of(ClusterRequests).get(key);
  if (!request?.spec.tenantNamespace || isPaused(request)) return;
  const ref = request.status?.cluster;
  const cluster = ref && cache.of(Clusters).get(keyOf(ref));
  const synced = ref && cache.of(ResourceSyncs).get(`${ownNamespace(ref)}/${ref.name}`)?.status?.userCluster;
  const isSystem = isSystemNamespace(request.spec.tenantNamespace, home, landscape);

  if (isTerminating(request)) {
    if (!hasFinalizer(request, TENANT_FINALIZER)) return;
    // Sync leaves a cluster that is going as it is.
    if (!cluster || isTerminating(cluster) || isSystem || hasLeft(request, synced)) {
      await cache.removeFinalizer(ClusterRequests, request, TENANT_FINALIZER);
      return;
    }
  } else if (!ref) return;
  else if (!isSystem) request = await cache.addFinalizer(ClusterRequests, request, TENANT_FINALIZER);

  await cache.setStatus(ClusterRequests, request, {}, tenantCondition(request, synced, isSystem));
}

function tenantsOf(clusterKey: string, landscape: Landscape): ClusterRequest[] {
  return landscape
    .requestsNaming(clusterKey)
    .flatMap(({ granted, object }) => (granted && object.spec.tenantNamespace ? object : []));
}
