import { Clusters } from '../api/cluster.ts';
import { ClusterProviders } from '../api/cluster-provider.ts';
import { isA, isTerminating, type Kind, type KubeObject, type ObjectRef, refOf } from '../api/meta.ts';
import { clusterInfo } from '../landscape/cluster-info.ts';
import type { Landscape } from '../landscape/landscape.ts';
import type { Cache } from '../runtime/cache.ts';
import { Changes } from '../runtime/watch.ts';
import { CREATE_MS } from './holds.ts';

const PATIENCE_MS = 1000;
/** Patience, a live read after it and one more before a refusal must all fit in the webhooks' 3 s. */
const LIVE_READ_MS = 450;

/** A create has no `before`, a delete no `after`. */
export interface Write {
  kind: Kind;
  key: string;
  before?: KubeObject;
  after?: KubeObject;
}

interface Pending extends Write {
  settled: Promise<void>;
  settle(): void;
  timer: NodeJS.Timeout;
}

/**
 * The writes that this replica admitted and its cache does not show yet. A decision waits for them, so that the
 * objects of one file see each other however far the watch lags.
 */
export class AdmittedWrites {
  /** Tells of each write that gives up its place without having been seen. */
  readonly expired = new Changes();
  readonly #pending = new Map<string, Pending>();
  readonly #awaited = new Set<Pending>();

  constructor(
    private readonly cache: Cache,
    private readonly landscape: Landscape,
  ) {}

  remember(write: Write): void {
    const id = idOf(write.kind, write.key);
    this.#forget(id);
    if (this.#isShown(write)) return;

    let resolve = (): void => {};
    const pending: Pending = {
      ...write,
      before: versionOf(write.before),
      after: versionOf(write.after),
      settled: new Promise((done) => {
        resolve = done;
      }),
      settle: () => {
        this.#awaited.delete(pending);
        resolve();
      },
      timer: setTimeout(() => void this.#losePatience(id, pending), PATIENCE_MS).unref(),
    };
    this.#pending.set(id, pending);
    this.#awaited.add(pending);
    if (write.after && isA(Clusters, write.after))
      this.landscape.arrivingClusters.set(write.key, clusterInfo(write.after));
    if (write.after && isA(ClusterProviders, write.after)) this.landscape.arrivingProviders.set(write.key, write.after);
  }

  /** Call when the cache's copy of an object changes. */
  observe(kind: Kind, key: string): void {
    const id = idOf(kind, key);
    const pending = this.#pending.get(id);
    if (pending && this.#isShown(pending)) this.#forget(id);
  }

  /** Resolves once the cache shows the writes that `matter`, or a live read has had the last word on them. */
  async settled(matter: (write: Write) => boolean): Promise<void> {
    if (this.#awaited.size > 0) await Promise.all([...this.#awaited].filter(matter).map((write) => write.settled));
  }

  /** One live read into the cache. If it fails, the cache's word stands. */
  async readLive(kind: Kind, ref: ObjectRef): Promise<void> {
    await this.cache
      .of(kind)
      .refresh(ref, { timeoutMs: LIVE_READ_MS })
      .catch(() => {});
  }

  /** The write has probably failed. Nobody waits for it any longer, but it keeps its place for as long as it could take. */
  async #losePatience(id: string, pending: Pending): Promise<void> {
    const expire = (): void => {
      this.#forget(id);
      this.expired.tell();
    };
    pending.timer = setTimeout(expire, CREATE_MS - PATIENCE_MS).unref();
    await this.readLive(pending.kind, refOf(pending.key));
    pending.settle();
  }

  #isShown({ kind, key, before, after }: Write): boolean {
    const cached = this.cache.of(kind).get(key);
    if (!before) return cached?.metadata.uid === after?.metadata.uid;
    if (!cached || cached.metadata.uid !== before.metadata.uid) return !after;
    if (!after) return isTerminating(cached);
    return Number(cached.metadata.resourceVersion) > Number(before.metadata.resourceVersion);
  }

  #forget(id: string): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.timer);
    if (pending.kind === Clusters) this.landscape.arrivingClusters.delete(pending.key);
    if (pending.kind === ClusterProviders) this.landscape.arrivingProviders.delete(pending.key);
    pending.settle();
  }
}

/** A write that fails is remembered for long, and its body must not be. */
function versionOf(object: KubeObject | undefined): KubeObject | undefined {
  if (!object) return undefined;
  const { name, uid, resourceVersion } = object.metadata;
  return { apiVersion: object.apiVersion, kind: object.kind, metadata: { name, uid, resourceVersion } };
}

function idOf(kind: Kind, key: string): string {
  return `${kind.kind} ${key}`;
}
