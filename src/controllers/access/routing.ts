import { type AccessRequest, AccessRequests, expiryOf, isWithProvider } from '../../api/access-request.ts';
import { Clusters } from '../../api/cluster.ts';
import { ClusterProfiles } from '../../api/cluster-profile.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { findCondition, withConditions } from '../../api/conditions.ts';
import { isPaused, isTerminating, keyOf, namespacedName } from '../../api/meta.ts';
import { matches } from '../../api/selector.ts';
import { type Outcome, WorkQueue } from '../../kube/queue.ts';
import { type Route, routeOf } from '../../landscape/access.ts';
import { accessRequestsBy } from '../../state/access-targets.ts';
import type { Controller, State } from '../../state/state.ts';

const WORKERS = 16;
const ROUTED = 'Routed';

/** Hands each AccessRequest to the provider of its cluster, again after every change, and deletes it when its ttl ends. */
export function accessRouting(): Controller {
  return async (state, leading) => {
    const { cache, config, log } = state;
    await cache.filled(AccessRequests);
    const queue = new WorkQueue({ name: 'access', log, workers: WORKERS, reconcile: (key) => reconcile(key, state) });
    const addAll = (): void => {
      for (const { metadata } of cache.of(AccessRequests).values()) queue.add(keyOf(metadata));
    };
    const byCluster = accessRequestsBy('clusterRef', cache, leading);
    const byRequest = accessRequestsBy('requestRef', cache, leading);

    cache.watch(AccessRequests, leading, ({ key }) => queue.add(key));
    cache.watch(ClusterRequests, leading, ({ key }) => {
      for (const access of byRequest.get(key)) queue.add(access);
    });
    cache.watch(Clusters, leading, ({ key }) => {
      const indirect = state.landscape.requestsNaming(key).flatMap((request) => byRequest.get(request.key));
      for (const access of [...byCluster.get(key), ...indirect]) queue.add(access);
    });
    cache.watch(ClusterProfiles, leading, addAll);
    config.onChange(leading, addAll);
    await queue.run(leading);
  };
}

async function reconcile(key: string, state: State): Promise<Outcome> {
  const { cache, client, config, landscape } = state;
  const access = cache.of(AccessRequests).get(key);
  if (!access || isPaused(access) || !matches(config.current.accessRequest.selector, access.metadata.labels)) return;
  if (isTerminating(access)) return handBack(access, state);

  const expiry = expiryOf(access);
  if (expiry <= Date.now()) {
    await client.delete(AccessRequests, access.metadata, { uid: access.metadata.uid });
    return;
  }
  const route = routeOf(access, landscape);
  if (route.outcome === 'routed') await handOver(access, route, state);
  else await holdBack(access, route, state);
  return Number.isFinite(expiry) ? { againAfterMs: expiry - Date.now() } : undefined;
}

/** The phase comes last: a provider acts on it, and until then the labels are only the author's word. */
async function handOver(given: AccessRequest, route: Route & { outcome: 'routed' }, { cache }: State): Promise<void> {
  const { cluster, labels } = route;
  const addressed = given.spec.clusterRef !== undefined && matches({ matchLabels: labels }, given.metadata.labels);
  const wasHeldBack = findCondition(given.status?.conditions, ROUTED)?.status === 'False';
  if (addressed && isWithProvider(given) && !wasHeldBack) return;

  let access = await cache.acknowledgeReconcile(AccessRequests, given);
  if (!addressed) {
    const spec = { clusterRef: namespacedName(cluster.key) };
    access = await cache.patch(AccessRequests, access, { metadata: { labels }, spec });
  }
  const message = `Handed to the provider of Cluster ${cluster.key}.`;
  const observed = { type: ROUTED, status: 'True', reason: 'ProviderFound', message } as const;
  await cache.setStatus(AccessRequests, access, {
    phase: 'Pending',
    observedGeneration: access.metadata.generation,
    conditions: withConditions(access.status?.conditions, [observed], new Date()),
  });
}

/** While it only waits, the phase is left alone: an empty one keeps every provider away. */
async function holdBack(
  given: AccessRequest,
  { outcome, reason, message }: Exclude<Route, { outcome: 'routed' }>,
  { cache, events }: State,
): Promise<void> {
  const access = await cache.acknowledgeReconcile(AccessRequests, given);
  const observed = { type: ROUTED, status: 'False', reason, message } as const;
  const written = await cache.setStatus(AccessRequests, access, {
    ...(outcome === 'denied' && { phase: 'Denied' }),
    conditions: withConditions(access.status?.conditions, [observed], new Date()),
  });
  if (written !== access && outcome === 'denied') events.record(access, { type: 'Warning', reason, message });
}

/** Deletion changes the generation, which locks the provider out. Its finalizer would stay forever. */
async function handBack(access: AccessRequest, { cache }: State): Promise<undefined> {
  if (!access.status?.phase || isWithProvider(access)) return;
  await cache.setStatus(AccessRequests, access, { phase: 'Pending', observedGeneration: access.metadata.generation });
}
