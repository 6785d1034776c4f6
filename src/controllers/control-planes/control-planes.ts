import { AccessRequests } from '../../api/access-request.ts';
import { Clusters } from '../../api/cluster.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { ONBOARDING, ONBOARDING_REQUEST } from '../../api/control-plane.ts';
import { type Secret, secretText } from '../../api/core.ts';
import { headOf } from '../../api/definition.ts';
import { keyOf } from '../../api/meta.ts';
import { Purposes } from '../../api/purpose.ts';
import { FULL_RIGHTS } from '../../api/rights.ts';
import { ServiceProviders } from '../../api/service-provider.ts';
import { onAbort, unlessAborted } from '../../kube/abort.ts';
import { WorkQueue } from '../../runtime/queue.ts';
import { connectionIn, secretOf } from '../../state/granted-access.ts';
import type { Controller, State } from '../../state/state.ts';
import { MANAGED, reachesAnother } from './children.ts';
import { serveOnboarding } from './onboarding.ts';

/** Obtains the onboarding cluster as any component would, and serves it anew whenever its kubeconfig changes. */
export function controlPlanes(): Controller {
  return async (state, leading) => {
    const { cache, secrets, log } = state;
    let session: { kubeconfig?: string; stop: AbortController; done: Promise<void> } | undefined;

    async function reconcile(): Promise<undefined> {
      const secret = await obtainOnboarding(state);
      const kubeconfig = secret && secretText(secret, 'kubeconfig');
      // While access is being granted again, the old kubeconfig may well work.
      if (!secret || (session && kubeconfig === session.kubeconfig)) return;
      const connection = connectionIn(secret);
      session?.stop.abort();
      await session?.done;
      const stop = new AbortController();
      const stopListening = onAbort(leading, () => stop.abort());
      session = { kubeconfig, stop, done: serveOnboarding(connection, state, stop.signal).finally(stopListening) };
    }

    const queue = new WorkQueue({ name: 'onboarding', log, workers: 1, reconcile });
    const wake = (): void => queue.add(ONBOARDING);
    const wakeIfOurs = (key: string): void => void (key.startsWith(`${state.namespace}/`) && wake());
    const following = Promise.all([
      cache.filled(AccessRequests, ServiceProviders),
      secrets.onChange(leading, wakeIfOurs),
    ]);
    await unlessAborted(following, leading).catch((error: unknown) => {
      if (!leading.aborted) throw error;
    });
    cache.watch(ClusterRequests, leading, ({ key }) => wakeIfOurs(key));
    cache.watch(AccessRequests, leading, ({ key }) => wakeIfOurs(key));
    // Either may be what a refused request lacked.
    cache.watch(Purposes, leading, wake);
    cache.watch(Clusters, leading, ({ previous }) => previous || wake());
    await queue.run(leading);
    await session?.done;
  };
}

/** Files what is missing, and returns the Secret once there is one. Requests that the Go operator left stay as they are. */
async function obtainOnboarding(state: State): Promise<Secret | undefined> {
  const { cache, client, landscape, namespace } = state;
  const ref = { namespace, name: ONBOARDING_REQUEST };
  const metadata = { ...ref, labels: MANAGED };
  const request = cache.of(ClusterRequests).get(keyOf(ref));
  const access = cache.of(AccessRequests).get(keyOf(ref));

  if (!request) {
    if (!landscape.purposes.has(ONBOARDING)) return undefined;
    await cache.ensure(ClusterRequests, { ...headOf(ClusterRequests, metadata), spec: { purpose: ONBOARDING } });
  } else if (!access) {
    const spec = { requestRef: ref, token: FULL_RIGHTS };
    await cache.ensure(AccessRequests, { ...headOf(AccessRequests, metadata), spec });
  } else if (reachesAnother(access, request)) {
    await client.delete(AccessRequests, ref, { uid: access.metadata.uid });
  } else {
    return secretOf(access, state);
  }
  return undefined;
}
