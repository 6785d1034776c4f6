import pLimit from 'p-limit';
import { type AccessRequest, AccessRequests } from '../../api/access-request.ts';
import { type Cluster, Clusters } from '../../api/cluster.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { Namespaces } from '../../api/core.ts';
import { headOf } from '../../api/definition.ts';
import { Annotation, Finalizer, Label } from '../../api/keys.ts';
import { isTerminating, keyOf, refOf } from '../../api/meta.ts';
import { isNotFound, messageOf } from '../../kube/errors.ts';
import type { Blocked } from '../../landscape/binding/admit-waiting.ts';
import { type Binding, planBinding } from '../../landscape/binding/binding.ts';
import { revivePlan } from '../../landscape/binding/revive.ts';
import { formatViolation } from '../../landscape/rules/rule.ts';
import { isStale } from '../../runtime/cache.ts';
import { type Outcome, WorkQueue } from '../../runtime/queue.ts';
import { accessRequestsBy } from '../../state/access-targets.ts';
import type { State } from '../../state/state.ts';
import { grant, reportDeferred, reportRevoking, reportViolation, reportWaiting } from './request-status.ts';
import { Sweeper } from './sweeper.ts';
import { onRoomOrRulesChange } from './triggers.ts';

const WORKERS = 8;
const REQUEST_WRITES = 16;
/** Work starts on a beat. Requests that come together then share a claim write, and their creates do not wait behind ours. */
const BEAT_MS = 100;

/** Step two of placement, keyed by cluster: one write records the claims of all who wait, and then each is granted. */
export async function runBinder(state: State, leading: AbortSignal, orphanGraceMs: number): Promise<void> {
  const { cache, landscape, holds, log } = state;
  await cache.filled(AccessRequests);
  const accessByCluster = accessRequestsBy('clusterRef', cache, leading);
  const accessByRequest = accessRequestsBy('requestRef', cache, leading);
  const sweeper = new Sweeper(state, orphanGraceMs);
  const limit = pLimit(REQUEST_WRITES);
  /** Clusters with a request that waits for something elsewhere in the landscape. */
  const stuck = new Set<string>();

  function accessAround(key: string): AccessRequest[] {
    const leaving = landscape.requestsNaming(key).filter(({ terminating }) => terminating);
    const keys = new Set([
      ...accessByCluster.get(key),
      ...leaving.flatMap((request) => accessByRequest.get(request.key)),
    ]);
    return [...keys].flatMap((access) => cache.of(AccessRequests).get(access) ?? []);
  }

  async function reconcile(key: string): Promise<Outcome> {
    await recoverMissing(key, state);
    await sweeper.settle(key);
    const { sweep, nextInMs } = sweeper.verdict(key);
    const binding = planBinding(landscape, key, sweep, accessAround(key));
    if (binding.blocked.length > 0 || landscape.requestsNaming(key).some((request) => request.terminating))
      stuck.add(key);
    else stuck.delete(key);

    if (binding.remove) await removeCluster(binding.remove, state);
    if (binding.write) await writeCluster(binding.write, binding, state);
    if (binding.write && binding.preserved) reportPreserved(binding.write, state);
    const writes = [
      ...binding.grant.map((request) => () => grant(request, key, state)),
      ...binding.blocked.map((blocked) => () => withdrawOrWait(blocked, state)),
      ...(binding.deferred ?? []).map((request) => () => reportDeferred(request, state)),
      ...(binding.revoking ?? []).map((entry) => () => reportRevoking(entry.request, entry.access, state)),
      ...binding.letGo.map(
        ({ object }) =>
          () =>
            cache.removeFinalizer(ClusterRequests, object, Finalizer.request),
      ),
    ];
    const results = await Promise.allSettled(writes.map((write) => limit(async () => leading.aborted || write())));
    for (const result of results) if (result.status === 'rejected' && !isNotFound(result.reason)) throw result.reason;
    return nextInMs === undefined ? undefined : { againAfterMs: nextInMs };
  }

  const queue = new WorkQueue({ name: 'binder', log, workers: WORKERS, reconcile });
  const wake = (key: string): void => queue.addAfter(key, BEAT_MS - (performance.now() % BEAT_MS));
  cache.watch(Clusters, leading, ({ key }) => wake(key));
  cache.watch(ClusterRequests, leading, ({ object, next, previous }) => {
    const named = [next, previous].flatMap((request) => request?.status?.cluster ?? request?.spec.clusterRef ?? []);
    for (const key of [...named.map(keyOf), ...landscape.clustersClaimedBy(object.metadata.uid)]) wake(key);
  });
  cache.watch(AccessRequests, leading, ({ object, next }) => {
    const { clusterRef, requestRef } = object.spec;
    if (!requestRef || (next && !isTerminating(next))) return;
    for (const key of [clusterRef && keyOf(clusterRef), landscape.requests.get(keyOf(requestRef))?.target])
      if (key) wake(key);
  });
  state.config.onChange(leading, () => {
    for (const { target } of landscape.requests.values()) if (target) wake(target);
  });
  holds.onRelease(leading, (key) => wake(key));
  onRoomOrRulesChange(state, leading, () => {
    for (const key of stuck) wake(key);
  });
  return queue.run(leading);
}

/** An answer may name a cluster that is neither stored nor planned. Make sure of that, then plan it again. */
async function recoverMissing(key: string, { cache, landscape }: State): Promise<void> {
  if (landscape.clusters.has(key)) return;
  if (landscape.requestsNaming(key).every(({ pinned, terminating }) => pinned && !terminating)) return;
  await cache.of(Clusters).refresh(refOf(key));
  const plan = revivePlan(landscape, key);
  if (plan) landscape.plan(plan);
}

async function removeCluster(cluster: Cluster, { client, cache, landscape, log }: State): Promise<void> {
  const key = keyOf(cluster.metadata);
  const { uid, resourceVersion } = cluster.metadata;
  landscape.setRetiring(key, true);
  try {
    await client.delete(Clusters, cluster.metadata, { uid, resourceVersion });
    log.info({ cluster: key }, 'Deleted a cluster with its last request');
    await cache.of(Clusters).refresh(cluster.metadata);
  } finally {
    landscape.setRetiring(key, false);
  }
}

async function writeCluster(cluster: Cluster, { grant: bound }: Binding, state: State): Promise<void> {
  try {
    if (cluster.metadata.resourceVersion) await state.cache.replace(Clusters, cluster);
    else await createCluster(cluster, state);
  } catch (error) {
    if (!isStale(error)) {
      const message = `Cannot write Cluster ${keyOf(cluster.metadata)}: ${messageOf(error)}. Berth keeps trying.`;
      const waiting = bound.filter((request) => !request.granted);
      await Promise.allSettled(waiting.map((request) => reportWaiting(request, 'ClusterNotWritten', message, state)));
    }
    throw error;
  }
}

function reportPreserved(cluster: Cluster, { events }: State): void {
  const message = `A request of this Cluster is gone without having been deleted, and its data may still be there. So Berth has set the label ${Label.deleteWithoutRequests} to "false". Set it to "true" once that data may go.`;
  events.record(cluster, { type: 'Warning', reason: 'RequestUnknown', message });
}

/** The namespace that a template names need not exist. */
async function createCluster(cluster: Cluster, { cache, landscape, log }: State): Promise<void> {
  const { namespace: name = '' } = cluster.metadata;
  if (!landscape.namespaces.has(name)) await cache.ensure(Namespaces, headOf(Namespaces, { name }));
  await cache.create(Clusters, cluster);
  log.info({ cluster: keyOf(cluster.metadata) }, 'Created a cluster');
}

/** An answer that no longer holds is taken back, which hands the request to the placer. Pins and grants never move. */
async function withdrawOrWait({ request, reason }: Blocked, state: State): Promise<void> {
  if (request.pinned || request.granted) return reportViolation(request, reason, state);
  await state.cache.patch(ClusterRequests, request.object, {
    metadata: { annotations: { [Annotation.answer]: null } },
    spec: { clusterRef: null },
  });
  const message = `Cluster ${request.target} no longer fits, so the request is placed again. ${formatViolation(reason)}`;
  state.events.record(request.object, { type: 'Warning', reason: 'PlacedAgain', message });
}
