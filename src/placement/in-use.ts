import { IN_USE } from '../api/deletion.ts';
import { isA, type KubeObject } from '../api/meta.ts';
import { INDEXED_KINDS } from '../landscape/indexing.ts';
import { lostClustersIn } from '../landscape/lost-clusters.ts';
import { after, controller, type Outcome, on } from '../runtime/controller.ts';
import { setLost } from '../state/lost-clusters.ts';
import type { State } from '../state/state.ts';
import { inUseMarks, missingClusters } from './model/in-use.ts';

/** A pass reads the whole landscape, so the next waits this many times as long as it took. */
const REST_FACTOR = 30;
/** A Policy's exception ends without a change to any object. */
const RECHECK_MS = 60_000;

/** Writes down what is in use and what was lost, so that it is still known while Berth is down or after requests go. */
export const inUseMarker = controller('in-use', (state: State) => {
  const { cache, landscape } = state;
  let restUntil = 0;

  async function reconcile(): Promise<Outcome> {
    const began = performance.now();
    const stale = [...inUseMarks(landscape)].filter(([{ metadata }, mark]) => metadata.labels?.[IN_USE] !== mark);
    const [missing, back] = [missingClusters(landscape), returnedClusters()];
    restUntil = began + (performance.now() - began) * REST_FACTOR;

    const results = await Promise.allSettled(stale.map(([object, mark]) => label(object, mark)));
    for (const key of missing) await setLost(key, true, state);
    for (const key of back) await setLost(key, false, state);
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    return after(RECHECK_MS);
  }

  function returnedClusters(): string[] {
    const lost = lostClustersIn(landscape.namespaces.get(state.namespace));
    return lost.filter((key) => landscape.clusters.get(key)?.planned === false);
  }

  async function label(object: KubeObject, mark: string | undefined): Promise<void> {
    const kind = INDEXED_KINDS.find((candidate) => isA(candidate, object));
    if (kind) await cache.patch(kind, object, { metadata: { labels: { [IN_USE]: mark ?? null } } });
  }

  return { watches: INDEXED_KINDS.map((kind) => on(kind)), delayMs: () => restUntil - performance.now(), reconcile };
});
