import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { Secrets } from '../api/core.ts';
import { keyOf, type NamespacedName } from '../api/meta.ts';
import { FLEET, ResourceSyncs, SYNC_NAME } from '../api/resource-sync.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { ownNamespace } from '../landscape/sets/values.ts';
import { Informer } from '../runtime/informer.ts';
import { Lease } from '../runtime/lease.ts';
import { type Outcome, WorkQueue } from '../runtime/queue.ts';
import { explainMissingKinds } from '../state/snapshot.ts';
import { Ledger } from './ledger.ts';
import { PLAN_SECRET, planIn } from './plan-secret.ts';
import { UserCluster } from './user-cluster.ts';

/**
 * Syncs one cluster in place of the fleet process, until `signal` aborts. On the platform cluster it touches nothing
 * but the Lease, the plan and the ResourceSync in the cluster's own namespace.
 */
export async function syncOneCluster(
  cluster: NamespacedName,
  client: KubeClient,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  // The watches must end with a failure too, or they would keep the process alive.
  const watching = new AbortController();
  const stopListening = onAbort(signal, () => watching.abort());
  try {
    await volunteer(cluster, client, log, watching.signal);
  } finally {
    stopListening();
    watching.abort();
  }
}

async function volunteer(cluster: NamespacedName, client: KubeClient, log: Logger, signal: AbortSignal): Promise<void> {
  const namespace = ownNamespace(cluster);
  const identity = `${hostname()}_${randomBytes(4).toString('hex')}`;
  const syncs = new Informer(client, ResourceSyncs, { log, namespace });
  const plans = new Informer(client, Secrets, { log, namespace, fieldSelector: `metadata.name=${PLAN_SECRET}` });
  await Promise.all([syncs.start(signal), plans.start(signal)]).catch((error: unknown) => {
    if (!hasStatus(error, 403)) explainMissingKinds(error);
    throw new Error(`${messageOf(error)}. Bind the ClusterRole berth-cluster-sync in namespace ${namespace}.`);
  });
  const ledger = new Ledger(client, syncs, cluster);
  if (!ledger.status) {
    throw new Error(
      `Cluster ${keyOf(cluster)} has no ResourceSync in namespace ${namespace}. Check its name, that a ResourceSet selects it, and that "berth run" is running.`,
    );
  }

  await new Lease(client, { namespace, name: SYNC_NAME, identity, log }).run(signal, async (leading) => {
    const book = ledger.book('userCluster', identity);
    const userCluster = new UserCluster(book, log, leading);
    const queue = new WorkQueue({ name: 'plan', log, workers: 1, reconcile });

    async function reconcile(): Promise<Outcome> {
      const { syncedBy = FLEET } = ledger.status ?? {};
      // The fleet hands over when it has stopped. Any other process has lost the Lease, so it has stopped too.
      if (syncedBy !== FLEET) await ledger.update({ syncedBy: identity });
      const secret = plans.get(`${namespace}/${PLAN_SECRET}`);
      await (secret && book.read() ? userCluster.follow(planIn(secret)) : userCluster.stop());
      return undefined;
    }

    const unsubscribes = [syncs, plans].map((informer) => informer.onChange(() => queue.add('plan')));
    queue.add('plan');
    await queue.run(leading);
    for (const unsubscribe of unsubscribes) unsubscribe();
    await userCluster.stop();
  });
}
