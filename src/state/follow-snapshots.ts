import type { Logger } from 'pino';
import { ResourceSyncs } from '../api/resource-sync.ts';
import { onAbort, pause } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { INDEXED_KINDS, index, unindex } from '../landscape/indexing.ts';
import { Landscape } from '../landscape/landscape.ts';
import { Cache } from './cache.ts';
import { explainMissingKinds, ignoreUnreadable, type Snapshot } from './snapshot.ts';

/** No reader can follow more. */
const GATHER_MS = 250;

/** Yields the landscape now and after changes, until `signal` aborts. Each snapshot is valid until the next await. */
export async function* followSnapshots(client: KubeClient, log: Logger, signal: AbortSignal): AsyncGenerator<Snapshot> {
  const following = new AbortController();
  onAbort(signal, () => following.abort());
  const cache = new Cache(client, log, following.signal);
  const landscape = new Landscape();
  let changed = true;
  for (const kind of [...INDEXED_KINDS, ResourceSyncs]) {
    cache.watch(kind, following.signal, ({ object, next }) => {
      (next ? index : unindex)(landscape, object);
      changed = true;
    });
  }
  try {
    await cache.filled(...INDEXED_KINDS).catch(explainMissingKinds);
    await cache.filled(ResourceSyncs).catch(ignoreUnreadable);
    for (; !signal.aborted; await pause(GATHER_MS, signal)) {
      if (!changed) continue;
      changed = false;
      yield { landscape, syncs: cache.of(ResourceSyncs).values() };
    }
  } finally {
    following.abort();
  }
}
