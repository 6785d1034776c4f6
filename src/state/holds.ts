import { onAbort } from '../kube/abort.ts';
import type { ClusterInfo } from '../landscape/cluster-info.ts';
import type { Landscape } from '../landscape/landscape.ts';
import type { RequestInfo } from '../landscape/request-info.ts';

/** The API server gives up on a create after 34 s, so a request that has not shown by then never will. */
const HOLD_MS = 40_000;

/** Gives the landscape's holds their time limit. */
export class Holds {
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #listeners = new Set<(clusterKey: string) => void>();

  constructor(
    private readonly landscape: Landscape,
    readonly lifetimeMs: number = HOLD_MS,
  ) {}

  take(request: RequestInfo, cluster: ClusterInfo): void {
    // A retry that comes to the same cluster frees nothing, so it wakes nobody.
    if (this.landscape.heldOn(request.key) !== cluster.key) this.release(request.key);
    clearTimeout(this.#timers.get(request.key));
    this.landscape.hold(request, cluster);
    this.#timers.set(request.key, setTimeout(() => this.release(request.key), this.lifetimeMs).unref());
  }

  release(requestKey: string): void {
    clearTimeout(this.#timers.get(requestKey));
    this.#timers.delete(requestKey);
    const clusterKey = this.landscape.release(requestKey);
    if (clusterKey) for (const listener of this.#listeners) listener(clusterKey);
  }

  /** Tells `listener` of each hold that ends, until `signal` aborts. */
  onRelease(signal: AbortSignal, listener: (clusterKey: string) => void): void {
    this.#listeners.add(listener);
    onAbort(signal, () => this.#listeners.delete(listener));
  }
}
