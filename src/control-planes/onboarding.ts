import { AccessRequests } from '../api/access-request.ts';
import { Clusters } from '../api/cluster.ts';
import { ClusterRequests } from '../api/cluster-request.ts';
import { ONBOARDING, ONBOARDING_REQUEST } from '../api/control-plane.ts';
import { type Secret, SecretHeads, secretText } from '../api/core.ts';
import { headOf, type KubeObject, keyOf } from '../api/meta.ts';
import { Purposes } from '../api/purpose.ts';
import { FULL_RIGHTS } from '../api/rights.ts';
import { ServiceProviders } from '../api/service-provider.ts';
import type { Connection } from '../kube/connection.ts';
import { Discovery } from '../kube/discovery.ts';
import { messageOf } from '../kube/errors.ts';
import { waitUntil } from '../kube/wait.ts';
import type { Change } from '../runtime/cache.ts';
import { type Controller, controller, EVERYTHING, on, type Targets, together } from '../runtime/controller.ts';
import { runAgainst } from '../runtime/remote.ts';
import { retrying, Task } from '../runtime/task.ts';
import { connectionIn, secretOf } from '../state/granted-access.ts';
import type { State } from '../state/state.ts';
import { planeController } from './controller.ts';
import { fixtureController } from './fixtures.ts';
import { MANAGED, reachesAnother } from './model/children.ts';
import { PLANE_KINDS } from './relations.ts';

const RETRY = { firstMs: 100, lastMs: 10_000 };

/** Obtains the onboarding cluster as any component would, and serves it anew whenever its kubeconfig changes. */
export const controlPlanes = controller('onboarding', (state: State, { signal }) => {
  let served: { kubeconfig?: string; task: Task } | undefined;
  const ifOurs = ({ object }: Change<KubeObject>): Targets =>
    object.metadata.namespace === state.namespace && EVERYTHING;

  return {
    watches: [
      on(ClusterRequests, ifOurs),
      on(AccessRequests, ifOurs),
      on(SecretHeads, ifOurs),
      // Either may be what a refused request lacked.
      on(Purposes),
      on(Clusters, ({ previous }) => !previous && EVERYTHING),
    ],
    reads: [ServiceProviders],
    async reconcile(): Promise<undefined> {
      const secret = await obtainOnboarding(state);
      const kubeconfig = secret && secretText(secret, 'kubeconfig');
      // While access is being granted again, the old kubeconfig may well work.
      if (!secret || (served && kubeconfig === served.kubeconfig)) return;
      const connection = connectionIn(secret);
      await served?.task.stop();
      served = { kubeconfig, task: new Task(signal, (serving) => serveOnboarding(connection, state, serving)) };
    },
    stop: async () => served?.task.stop(),
  };
});

/** The cluster may be down for any time, so this never rejects. */
function serveOnboarding(connection: Connection, state: State, signal: AbortSignal): Promise<void> {
  const log = state.log.child({ cluster: 'onboarding' });
  const onFailure = (error: unknown): void =>
    log.warn({ error: messageOf(error) }, 'Cannot serve the onboarding cluster; will retry');

  const servePlanes: Controller = async (context, serving) => {
    const discovery = new Discovery(context.client);
    for (const kind of PLANE_KINDS) {
      const isServed = (): Promise<boolean> => discovery.kindOf(kind).then(Boolean, () => false);
      await waitUntil(`it serves ${kind.plural}`, isServed, { signal: serving });
    }
    log.info('Serving ControlPlanes');
    await planeController(state)({ ...context, discovery }, serving);
  };

  return retrying(signal, { ...RETRY, onFailure }, async (attempt) =>
    runAgainst(connection, { ...state, log }, attempt, together(await fixtureController(state), servePlanes)),
  );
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
