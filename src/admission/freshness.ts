import { ClusterRequests } from '../api/cluster-request.ts';
import { Namespaces } from '../api/core.ts';
import { keyOf } from '../api/meta.ts';
import type { Violation } from '../landscape/rules/rule.ts';
import type { State } from '../state/state.ts';
import type { Call } from './review.ts';

const MAX_LIVE_READS = 4;

/** Waits for the cache to show the writes admitted before this call. */
export async function catchUp(call: Call, { admitted, landscape }: State): Promise<void> {
  // Namespaces do not pass Berth's webhooks, and a rule that finds no labels on one could admit what it should not.
  const { namespace } = call.object.metadata;
  if (namespace && !landscape.namespaces.has(namespace)) await admitted.readLive(Namespaces, { name: namespace });
  // Another request's create is covered by its hold, so a burst of them waits for nothing. Deletes do wait, because
  // the rules on deletion count only what is stored.
  await admitted.settled(
    ({ kind, key, before }) =>
      kind !== ClusterRequests || before !== undefined || key === call.key || call.operation === 'DELETE',
  );
}

/** Reads live each object whose absence from the cache could explain a violation. */
export async function settleDoubts(violations: Violation[], { admitted }: State): Promise<void> {
  const doubts = new Map(
    violations.flatMap(({ doubt }) => (doubt ? [[`${doubt.kind.kind} ${keyOf(doubt.ref)}`, doubt]] : [])),
  );
  await Promise.all([...doubts.values()].slice(0, MAX_LIVE_READS).map(({ kind, ref }) => admitted.readLive(kind, ref)));
}
