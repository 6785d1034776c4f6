import { ControlPlanes, ManagedControlPlanesV2 } from '../../api/control-plane.ts';
import { Namespaces, Secrets } from '../../api/core.ts';
import { formatSelector } from '../../api/selector.ts';
import { onAbort, pause } from '../../kube/abort.ts';
import { KubeClient } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { Discovery } from '../../kube/discovery.ts';
import { messageOf } from '../../kube/errors.ts';
import { waitUntil } from '../../kube/wait.ts';
import { Cache } from '../../runtime/cache.ts';
import { EventRecorder } from '../../runtime/events.ts';
import { Informer } from '../../runtime/informer.ts';
import type { State } from '../../state/state.ts';
import { MANAGED } from './children.ts';
import { keepFixtures } from './fixtures.ts';
import { runReconciler } from './reconciler.ts';

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 10_000;

/** Serves the onboarding cluster until `signal` aborts. It may be down for any time, so this never rejects. */
export async function serveOnboarding(connection: Connection, state: State, signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; failures++) {
    await attempt(connection, state, signal).catch(async (error: unknown) => {
      if (signal.aborted) return;
      state.log.warn({ error: messageOf(error) }, 'Cannot serve the onboarding cluster; will retry');
      await pause(Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS), signal);
    });
  }
}

async function attempt(connection: Connection, state: State, parent: AbortSignal): Promise<void> {
  const ending = new AbortController();
  const { signal } = ending;
  const stopListening = onAbort(parent, () => ending.abort());
  const client = new KubeClient(connection);
  // Closing fails the calls in flight, so that a cluster that hangs does not hold up a shutdown.
  const closed = new Promise((resolve) => onAbort(signal, () => resolve(client.close())));
  const log = state.log.child({ cluster: 'onboarding' });
  const cache = new Cache(client, log, signal);
  const discovery = new Discovery(client);

  async function servePlanes(): Promise<void> {
    for (const kind of [ControlPlanes, ManagedControlPlanesV2]) {
      const isServed = (): Promise<boolean> => discovery.kindOf(kind).then(Boolean, () => false);
      await waitUntil(`it serves ${kind.plural}`, isServed, { signal });
    }
    const copies = new Informer(client, Secrets, { log, labelSelector: formatSelector({ matchLabels: MANAGED }) });
    await Promise.all([copies.start(signal), cache.filled(ControlPlanes, ManagedControlPlanesV2, Namespaces)]);
    const events = new EventRecorder(client, { component: 'berth', log });
    log.info('Serving ControlPlanes');
    await runReconciler(state, { client, cache, discovery, copies, events }, signal);
  }

  let fixtures: { done: Promise<void> } | undefined;
  try {
    fixtures = await keepFixtures(state, { client, cache }, signal);
    await servePlanes();
  } finally {
    ending.abort();
    stopListening();
    await Promise.all([fixtures?.done, closed]);
  }
}
