import {
  type AccessRequest,
  AccessRequests,
  CLUSTER_UID,
  expiryOf,
  isWithProvider,
  REQUEST_UID,
  ROUTED,
} from '../../api/access-request.ts';
import { Clusters } from '../../api/cluster.ts';
import { ClusterProfiles } from '../../api/cluster-profile.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { findCondition, withConditions } from '../../api/conditions.ts';
import { Annotation } from '../../api/keys.ts';
import { isPaused, keyOf, namespacedName } from '../../api/meta.ts';
import { matches } from '../../api/selector.ts';
import type { Route } from '../../landscape/access.ts';
import { type RoutingStep, routingStep } from '../../landscape/access-steps.ts';
import { type Outcome, WorkQueue } from '../../runtime/queue.ts';
import { accessRequestsBy } from '../../state/access-targets.ts';
import type { Controller, State } from '../../state/state.ts';

const WORKERS = 16;

/** Hands each AccessRequest to the provider of its cluster, again after every change, and deletes it when it ends. */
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
  const { cache, config, landscape } = state;
  const access = cache.of(AccessRequests).get(key);
  if (!access) return;
  const selected = matches(config.current.accessRequest.selector, access.metadata.labels);
  const decide = (): RoutingStep => routingStep(access, landscape, Date.now(), selected);
  // A deletion cannot be taken back, so it does not rest on a cache that may be behind.
  if (decide().step === 'delete') await readOwners(access, state);

  const [now, next] = [Date.now(), decide()];
  if (next.step === 'handBack') return handBack(access, next.labels, state);
  if (next.step === 'delete') return end(access, next, state);
  if (next.step === 'tie')
    await cache.patch(AccessRequests, access, { metadata: { labels: { [REQUEST_UID]: next.uid } } });
  if (next.step === 'handOver') await handOver(access, next.route, state);
  if (next.step === 'holdBack') await holdBack(access, next.route, state);
  const againAfterMs = expiryOf(access) - now;
  return Number.isFinite(againAfterMs) && againAfterMs > 0 ? { againAfterMs } : undefined;
}

async function readOwners({ spec }: AccessRequest, { cache }: State): Promise<void> {
  await Promise.all([
    spec.requestRef && cache.of(ClusterRequests).refresh(spec.requestRef),
    spec.clusterRef && cache.of(Clusters).refresh(spec.clusterRef),
  ]);
}

async function end(
  access: AccessRequest,
  { reason, message }: { reason: string; message: string },
  { client, events }: State,
): Promise<undefined> {
  await client.delete(AccessRequests, access.metadata, { uid: access.metadata.uid });
  if (reason === 'Expired') return;
  events.record(access, {
    type: 'Warning',
    reason,
    message: `The access has ended, and its AccessRequest is deleted. ${message}`,
  });
}

/** The phase comes last: a provider acts on it, and until then the labels are only the author's word. */
async function handOver(given: AccessRequest, route: Route & { outcome: 'routed' }, { cache }: State): Promise<void> {
  const { cluster } = route;
  const wasHeldBack = findCondition(given.status?.conditions, ROUTED)?.status === 'False';
  const addressed =
    given.spec.clusterRef !== undefined && matches({ matchLabels: route.labels }, given.metadata.labels);
  const labels = { ...route.labels, [CLUSTER_UID]: cluster.object.metadata.uid ?? '' };

  let access = given;
  if (!addressed || !matches({ matchLabels: labels }, given.metadata.labels)) {
    const spec = { clusterRef: namespacedName(cluster.key) };
    access = await cache.patch(AccessRequests, access, { metadata: { labels }, spec });
  }
  if (addressed && isWithProvider(access) && !wasHeldBack) return;

  access = await cache.acknowledgeReconcile(AccessRequests, access);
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

/** Deletion changes the generation, which locks the provider out. So would a pause, or another provider's labels. */
async function handBack(
  given: AccessRequest,
  labels: Record<string, string> | undefined,
  { cache }: State,
): Promise<undefined> {
  if (!given.status?.phase) return;
  let access = given;
  if (isPaused(access) || !matches({ matchLabels: labels }, access.metadata.labels)) {
    const annotations = { [Annotation.operation]: null };
    access = await cache.patch(AccessRequests, access, { metadata: { labels, annotations } });
  }
  if (isWithProvider(access)) return;
  await cache.setStatus(AccessRequests, access, { phase: 'Pending', observedGeneration: access.metadata.generation });
}
