import { ClusterRequests } from '../../api/cluster-request.ts';
import { Finalizer } from '../../api/keys.ts';
import { type Outcome, WorkQueue } from '../../kube/queue.ts';
import { withAnswer } from '../../landscape/mutation/complete.ts';
import { place } from '../../landscape/placement/place.ts';
import { oldestFirst, type RequestInfo } from '../../landscape/request-info.ts';
import type { State } from '../../state/state.ts';
import { reportViolation } from './request-status.ts';
import { onRoomOrRulesChange } from './triggers.ts';

const WORKERS = 8;

/** Does for a stored request what admission could not: gives it its finalizer and its answer. The binder does the rest. */
export function runPlacer(state: State, leading: AbortSignal): Promise<void> {
  const { cache, landscape, holds, log } = state;
  const unanswered = new Set<string>();

  async function reconcile(key: string): Promise<Outcome> {
    const request = landscape.requests.get(key);
    if (!request || !landscape.schedules(request.object)) return;
    const { object, target, uid } = request;
    const [claimed] = landscape.clustersClaimedBy(uid);

    if (request.terminating) {
      if (!target && !claimed) await cache.removeFinalizer(ClusterRequests, object, Finalizer.request);
      return;
    }
    await cache.addFinalizer(
      ClusterRequests,
      await cache.acknowledgeReconcile(ClusterRequests, object),
      Finalizer.request,
    );
    // Any write, ours or not, brings the request back here.
    if (object.spec.clusterRef || landscape.requests.get(key) !== request) return;

    // The Go operator leaves a grant or a claim, but no answer.
    const inherited = target ?? claimed;
    if (inherited) await answer(request, inherited);
    else await choose(request);
  }

  async function choose(request: RequestInfo): Promise<void> {
    const decision = place(request, landscape, request.uid);
    if (decision.outcome !== 'placed') return reportViolation(request, decision.reasons[0], state);
    holds.take(request, decision.cluster);
    await answer(request, decision.cluster.key).finally(() => holds.release(request.key));
  }

  async function answer({ object }: RequestInfo, clusterKey: string): Promise<void> {
    await cache.replace(ClusterRequests, withAnswer(object, clusterKey));
  }

  const queue = new WorkQueue({ name: 'placer', log, workers: WORKERS, reconcile });
  cache.watch(ClusterRequests, leading, ({ key, next }) => {
    if (next && !next.spec.clusterRef) unanswered.add(key);
    else unanswered.delete(key);
    queue.add(key);
  });
  state.config.onChange(leading, () => {
    for (const key of landscape.requests.keys()) queue.add(key);
  });
  onRoomOrRulesChange(state, leading, () => {
    const waiting = [...unanswered].flatMap((key) => landscape.requests.get(key) ?? []);
    for (const { key } of waiting.sort(oldestFirst)) queue.add(key);
  });
  return queue.run(leading);
}
