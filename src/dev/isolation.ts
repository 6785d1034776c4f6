import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import getPort from 'get-port';
import { AccessRequests } from '../api/access-request.ts';
import { type Cluster, Clusters, PLATFORM_CLUSTER } from '../api/cluster.ts';
import { SecretHeads } from '../api/core.ts';
import { ISOLATION_SET } from '../api/isolation.ts';
import { isTerminating, keyOf } from '../api/meta.ts';
import type { ResourceSet } from '../api/resource-set.ts';
import { ResourceSyncs, SYNC_NAME } from '../api/resource-sync.ts';
import type { Connection } from '../kube/connection.ts';
import { LOOPBACK, loopbackUrl } from '../processes/parts.ts';
import type { Programs } from '../processes/programs.ts';
import { type Controller, controller, on } from '../runtime/controller.ts';
import { ownNamespace } from '../sets/model/values.ts';
import { connectionIn, secretOf } from '../state/granted-access.ts';
import type { State } from '../state/state.ts';
import type { DevFolder } from './folder.ts';
import { startSchedulerPair } from './scheduler-pair.ts';

/** These serve only to run the pod. */
const POD_KINDS = ['Deployment', 'Service', 'ConfigMap'];

/**
 * Node isolation for clusters that are processes of this machine, and so run no pod. Sync applies the rights and the
 * admission of the shipped set, and this stands in for its Deployment.
 */
export class LocalIsolation {
  /** Both by cluster. */
  readonly #webhookPorts = new Map<string, Promise<number>>();
  readonly #running = new Map<string, { startedFor: string; stop(): Promise<void> }>();

  constructor(
    private readonly folder: DevFolder,
    private readonly programs: Programs,
    private readonly namespace: string,
  ) {}

  /** The set without its pod, and with the webhook on loopback. Any other set, or cluster, is left as it is. */
  async tailor(set: ResourceSet, cluster: Cluster): Promise<ResourceSet> {
    if (set.metadata.name !== ISOLATION_SET || !this.#isLocal(cluster)) return set;
    const clientConfig = {
      url: `${loopbackUrl(await this.#webhookPort(keyOf(cluster.metadata)))}/mutate`,
      caBundle: await readFile(join(this.folder.berth, 'ca.crt'), 'base64'),
    };
    const resources = set.spec.resources
      ?.filter(({ kind }) => !POD_KINDS.includes(String(kind)))
      .map((object) =>
        Array.isArray(object.webhooks)
          ? { ...object, webhooks: object.webhooks.map((webhook: object) => ({ ...webhook, clientConfig })) }
          : object,
      );
    return { ...set, spec: { ...set.spec, resources, certificates: undefined } };
  }

  readonly keep: Controller<State> = controller('local-isolation', (state: State, { signal }) => {
    const all = (): string[] => [...this.#webhookPorts.keys()];
    return {
      watches: [
        on(Clusters, ({ key }) => key),
        on(ResourceSyncs, ({ object }) => keyOf(object.spec.clusterRef)),
        on(AccessRequests, all),
        on(SecretHeads, all),
      ],
      workers: 2,
      reconcile: (key: string) => this.#reconcile(key, state, signal),
      stop: () => Promise.all([...this.#running.values()].map(({ stop }) => stop())),
    };
  });

  async #reconcile(key: string, state: State, signal: AbortSignal): Promise<undefined> {
    const cluster = state.cache.of(Clusters).get(key);
    const isWanted = cluster && this.#isLocal(cluster) && !isTerminating(cluster);
    const installed = isWanted ? await installedIn(cluster, state) : undefined;
    const running = this.#running.get(key);
    if (running?.startedFor === installed?.id) return;

    const dir = join(this.folder.isolation, key.replace('/', '.'));
    await running?.stop();
    this.#running.delete(key);
    await rm(dir, { recursive: true, force: true });
    if (!installed) return;
    const webhook = { port: await this.#webhookPort(key), certDir: this.folder.berth };
    const stop = await startSchedulerPair({ dir, programs: this.programs, admin: installed.admin, webhook, signal });
    this.#running.set(key, { startedFor: installed.id, stop });
    state.log.info({ cluster: key, dir }, 'Started the scheduler and the extender');
  }

  #isLocal({ metadata, spec }: Cluster): boolean {
    return spec.class === 'local' || (metadata.namespace === this.namespace && metadata.name === PLATFORM_CLUSTER);
  }

  #webhookPort(key: string): Promise<number> {
    const port = this.#webhookPorts.get(key) ?? getPort({ host: LOOPBACK });
    this.#webhookPorts.set(key, port);
    return port;
  }
}

/** The way into a cluster that holds the set. `id` changes when the processes' credentials stop working. */
async function installedIn(
  { metadata }: Cluster,
  state: State,
): Promise<{ id: string; admin: Connection } | undefined> {
  const home = ownNamespace(metadata);
  const sync = state.cache.of(ResourceSyncs).get(`${home}/${metadata.name}`);
  const uidOf = (wanted: string): string | undefined =>
    sync?.status?.userCluster?.inventory?.find(({ set, kind }) => set === ISOLATION_SET && kind === wanted)?.uid;
  const account = uidOf('ServiceAccount');
  // The registration is applied last, and pruned first.
  if (!account || !uidOf('MutatingWebhookConfiguration')) return undefined;
  const access = state.cache.of(AccessRequests).get(`${home}/${SYNC_NAME}`);
  const secret = access && (await secretOf(access, state));
  const admin = secret && connectionIn(secret);
  return admin && { id: `${admin.server} ${account}`, admin };
}
