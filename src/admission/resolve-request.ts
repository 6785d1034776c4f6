import { type ClusterRequest, ClusterRequests } from '../api/cluster-request.ts';
import { keyOf } from '../api/meta.ts';
import { complete, withAnswer, withoutAnswerMark, withRequestFinalizer } from '../landscape/mutation/complete.ts';
import { generatedName } from '../landscape/names.ts';
import { type Decision, place } from '../landscape/placement/place.ts';
import { warningsFor } from '../landscape/placement/warnings.ts';
import { requestInfo } from '../landscape/request-info.ts';
import { formatViolation } from '../landscape/rules/rule.ts';
import type { State } from '../state/state.ts';
import { type Answer, denied, patched } from './answer.ts';
import { settleDoubts } from './freshness.ts';
import type { Call } from './review.ts';

const NO_HOLDER =
  'No Berth replica that holds the Lease is in reach, so this request has no cluster yet. It gets one when a replica takes over.';

/** Step one of placement: decide from memory, hold the room, and write the answer into the request. */
export async function resolveRequest(
  call: Call,
  given: ClusterRequest,
  state: State,
  holdsLease: () => boolean,
): Promise<Answer> {
  const { landscape, holds, admitted } = state;
  const completed = withoutAnswerMark(complete(given, landscape));
  if (!landscape.schedules(given)) return patched(given, completed);
  const object = withName(withRequestFinalizer(completed), call.uid, state);
  // The API server drops a status on create, but only after this call.
  const request = requestInfo({ ...object, status: undefined });

  // A create that is bound to fail takes no room, and should fail with the API server's own reason.
  if (landscape.requests.has(request.key)) await admitted.readLive(ClusterRequests, object.metadata);
  if (!object.metadata.name || landscape.requests.has(request.key)) return patched(given, object);
  if (!holdsLease()) return patched(given, object, [NO_HOLDER]);

  const decide = (): Decision => place(request, landscape, call.uid);
  let decision = decide();
  if (decision.outcome !== 'placed') {
    await settleDoubts(decision.reasons, state);
    decision = decide();
  }

  // No await from here on: the hold is taken on the very landscape that was judged.
  if (decision.outcome === 'refused') return denied(decision.reasons);
  if (decision.outcome === 'waits') {
    if (!call.dryRun) holds.release(request.key);
    return patched(given, object, [`This request waits. ${formatViolation(decision.reasons[0])}`]);
  }
  const warnings = warningsFor(request, decision.cluster, landscape);
  if (!call.dryRun) holds.take(request, decision.cluster);
  return patched(given, request.pinned ? object : withAnswer(object, decision.cluster.key), warnings);
}

/** The API server generates a name only after this call, which is too late for the hold and the cluster's name. */
function withName(request: ClusterRequest, entropy: string, { landscape }: State): ClusterRequest {
  const { name, generateName } = request.metadata;
  if (name || !generateName) return request;
  for (let attempt = 0; ; attempt++) {
    const metadata = { ...request.metadata, name: generatedName(generateName, `${entropy}${attempt}`) };
    if (!landscape.requests.has(keyOf(metadata))) return { ...request, metadata };
  }
}
