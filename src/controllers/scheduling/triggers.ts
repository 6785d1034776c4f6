import { ClusterRequests } from '../../api/cluster-request.ts';
import { onAbort } from '../../kube/abort.ts';
import { INDEXED_KINDS } from '../../landscape/indexing.ts';
import type { State } from '../../state/state.ts';

/** A burst of changes is worth one more try, not one for each. */
const GATHER_MS = 100;

/** Calls `retry` soon after any change that could let a waiting request in. */
export function onRoomOrRulesChange({ cache, holds, admitted }: State, signal: AbortSignal, retry: () => void): void {
  let timer: NodeJS.Timeout | undefined;
  const schedule = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      retry();
    }, GATHER_MS);
  };
  for (const kind of INDEXED_KINDS) if (kind !== ClusterRequests) cache.watch(kind, signal, schedule);
  // A request matters to others through its room, not through its conditions.
  cache.watch(ClusterRequests, signal, ({ next, previous }) => {
    if (previous && next?.metadata.generation !== previous.metadata.generation) schedule();
  });
  holds.onRelease(signal, schedule);
  admitted.onExpiry(signal, schedule);
  onAbort(signal, () => clearTimeout(timer));
}
