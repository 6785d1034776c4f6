import { ClusterRequests } from '../../api/cluster-request.ts';
import { Finalizer } from '../../api/keys.ts';
import { isNotFound, messageOf } from '../../kube/errors.ts';
import { withAnswer } from '../../landscape/mutation/complete.ts';
import { place } from '../../landscape/placement/place.ts';
import { oldestFirst, type RequestInfo } from '../../landscape/request-info.ts';
import { isStale } from '../../runtime/cache.ts';
import { type Outcome, WorkQueue } from '../../runtime/queue.ts';
import type { State } from '../../state/state.ts';
import { reportViolation, reportWaiting } from './request-status.ts';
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
    // The hold ends when the request next changes, with this write or another.
    await answer(request, decision.cluster.key);
  }

  async function answer(request: RequestInfo, clusterKey: string): Promise<void> {
    try {
      await cache.replace(ClusterRequests, withAnswer(request.object, clusterKey));
    } catch (error) {
      if (isStale(error) || isNotFound(error)) holds.release(request.key);
      else if (!request.granted) {
        await reportWaiting(
          request,
          'AnswerNotWritten',
          `Cannot write the answer: ${messageOf(error)}. Berth keeps trying.`,
          state,
        );
      }
      throw error;
    }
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
