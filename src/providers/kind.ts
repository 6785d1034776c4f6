import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Cluster } from '../api/cluster.ts';
import { keyOf } from '../api/meta.ts';
import type { Connection } from '../kube/connection.ts';
import { messageOf } from '../kube/errors.ts';
import { parseInlineKubeconfig } from '../kube/inline-kubeconfig.ts';
import { cut, h8 } from '../landscape/names.ts';
import { Kind } from '../processes/kind.ts';
import type { State } from '../state/state.ts';
import type { Driver, Report } from './driver.ts';
import { checkHealth } from './health.ts';

/** openMCP's annotation on a Cluster: the kind cluster to adopt. */
export const ADOPT = 'kind.clusters.openmcp.cloud/name';

const RETRY_MS = 30_000;
const LOOKUPS_AT_ONCE = 4;

interface Creation {
  cancel: AbortController;
  /** Settles when it has ended, either way. */
  ended: Promise<void>;
  failure?: { message: string; at: number };
}

/** kind adds "-control-plane", and the result must be a host name. */
export function kindNameOf({ metadata }: Cluster): string {
  return metadata.annotations?.[ADOPT] || `${cut(metadata.name, 40)}-${h8(keyOf(metadata))}`;
}

/** Each Cluster is a kind cluster in the container engine of Berth's machine. It outlives Berth's process. */
export class KindDriver implements Driver {
  readonly #kind: Kind;
  /** These two are by the name of the kind cluster. */
  readonly #creations = new Map<string, Creation>();
  readonly #connections = new Map<string, Connection>();
  /** Creating takes the whole machine, and each run locks the one kubeconfig. */
  readonly #inTurn = pLimit(1);
  readonly #lookups = pLimit(LOOKUPS_AT_ONCE);

  constructor(
    private readonly dir: string,
    private readonly state: State,
    private readonly wake: (clusterKey: string) => void,
    private readonly leading: AbortSignal,
  ) {
    this.#kind = new Kind(this.#scratch);
  }

  get #scratch(): string {
    return join(this.dir, 'kind.kubeconfig');
  }

  async versions(): Promise<string[]> {
    return [];
  }

  async ensure(cluster: Cluster): Promise<Report> {
    const name = kindNameOf(cluster);
    const starting = { ready: false, reason: 'Starting', message: `kind is creating the cluster ${name}.` };
    const creation = this.#creations.get(name);
    if (creation) {
      if (!creation.failure) return starting;
      const againAfterMs = creation.failure.at + RETRY_MS - performance.now();
      if (againAfterMs > 0)
        return { ready: false, reason: 'StartFailed', message: creation.failure.message, againAfterMs };
      this.#creations.delete(name);
    }

    let connection: Connection | undefined;
    try {
      connection = this.#connections.get(name) ?? (await this.#lookups(() => this.#lookUp(name)));
    } catch (error) {
      this.leading.throwIfAborted();
      return { ready: false, reason: 'KindFailed', message: messageOf(error), againAfterMs: RETRY_MS };
    }
    if (connection) {
      const report = await checkHealth(connection, this.leading);
      // A cluster that was made anew has another port and CA.
      if (report.ready) this.#connections.set(name, connection);
      else this.#connections.delete(name);
      return report;
    }
    if (cluster.metadata.annotations?.[ADOPT]) {
      const message = `There is no kind cluster "${name}" to adopt. Create it, or correct the annotation ${ADOPT}.`;
      return { ready: false, reason: 'NotFound', message, againAfterMs: RETRY_MS };
    }
    this.#create(name, cluster);
    return starting;
  }

  async connect(cluster: Cluster): Promise<Connection | undefined> {
    return this.#connections.get(kindNameOf(cluster));
  }

  async remove(cluster: Cluster): Promise<void> {
    const name = kindNameOf(cluster);
    await this.#cancel(name);
    const isShared = [...this.state.landscape.clusters.values()].some(
      ({ object }) =>
        object.spec.class === cluster.spec.class &&
        object.metadata.uid !== cluster.metadata.uid &&
        kindNameOf(object) === name,
    );
    if (isShared) return;
    this.#connections.delete(name);
    await this.#kind.delete(name).catch((error: unknown) => {
      // Without kind or an engine there never was a cluster, and the Cluster must not stay for that.
      if (cluster.status?.endpoints) throw error;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#creations.keys()].map((name) => this.#cancel(name)));
  }

  async #lookUp(name: string): Promise<Connection | undefined> {
    if (!(await this.#kind.list(this.leading)).includes(name)) return undefined;
    return parseInlineKubeconfig(await this.#kind.kubeconfig(name, this.leading), `kind cluster ${name}`);
  }

  #create(name: string, { metadata, spec }: Cluster): void {
    const cancel = new AbortController();
    const create = async (): Promise<void> => {
      if (cancel.signal.aborted) return;
      try {
        await mkdir(this.dir, { recursive: true, mode: 0o700 });
        await this.#kind.create({ name, version: spec.kubernetes?.version, ...spec.networking }, cancel.signal);
        await rm(this.#scratch, { force: true });
        this.#creations.delete(name);
      } catch (error) {
        // kind cleans up when it fails, but not when it is killed. Half a cluster would be taken for a whole one.
        await this.#kind.delete(name).catch(() => {});
        creation.failure = { message: messageOf(error), at: performance.now() };
      }
      this.wake(keyOf(metadata));
    };
    const creation: Creation = { cancel, ended: this.#inTurn(create) };
    this.#creations.set(name, creation);
  }

  async #cancel(name: string): Promise<void> {
    const creation = this.#creations.get(name);
    creation?.cancel.abort();
    await creation?.ended;
    this.#creations.delete(name);
  }
}
