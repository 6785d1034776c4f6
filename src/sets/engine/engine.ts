import type { TargetStatus } from '../../api/resource-sync.ts';
import { type Outcome, WorkQueue } from '../../runtime/queue.ts';
import { EVERYTHING } from '../../runtime/watch.ts';
import type { RenderedSet } from '../model/render.ts';
import { ManagedObjects } from './objects.ts';
import { Reconciliation } from './reconciliation.ts';
import { Rollbacks } from './rollbacks.ts';
import type { Destination } from './watches.ts';

/** How long a write of the inventory waits for calls in flight, which may add to it. */
const RECORD_PATIENCE_MS = 200;
/** How long the status waits for work under way, so that it tells results and not steps. */
const REPORT_PATIENCE_MS = 2000;
/**
 * A reconcile looks at every object, and every call that ends asks for one, which would be quadratic. So while calls are in
 * flight, a reconcile is followed by a rest of this many times its own length.
 */
const REST_FACTOR = 5;
const MAX_REST_MS = 1000;

/** Where an engine keeps its inventory and its reports. */
export interface StatusStore {
  /** Undefined while this process may not write. */
  read(): TargetStatus | undefined;
  says(status: TargetStatus): boolean;
  /** Fails if the store has changed in a way that this process has not seen. */
  write(status: TargetStatus): Promise<void>;
}

/** Keeps a list of rendered sets applied at one destination. Each has its own queue, so no destination ever waits for another. */
export class Engine {
  readonly #queue: WorkQueue;
  readonly #objects: ManagedObjects;
  readonly #rollbacks = new Rollbacks();
  #unwrittenSince: number | undefined;
  #restUntil = 0;

  constructor(
    destination: Destination,
    private readonly sets: () => readonly RenderedSet[],
    private readonly store: StatusStore,
    private readonly signal: AbortSignal,
  ) {
    this.#queue = new WorkQueue({ name: 'sync', log: destination.log, workers: 1, reconcile: () => this.#reconcile() });
    this.#objects = new ManagedObjects(destination, () => this.wake(), signal);
  }

  /** Call when the sets or the store have changed. */
  wake(): void {
    this.#queue.add(EVERYTHING);
  }

  /** Resolves when the signal has aborted and no call is left. */
  async run(): Promise<void> {
    this.wake();
    await this.#queue.run(this.signal);
    await this.#objects.settle();
  }

  async #reconcile(): Promise<Outcome> {
    const start = performance.now();
    if (this.#objects.inFlight && start < this.#restUntil) return { againAfterMs: this.#restUntil - start };
    const recorded = this.store.read();
    if (!recorded) return;
    const { inventory = [] } = recorded;
    if (this.#rollbacks.hasLost(inventory)) this.#objects.leftovers.searchAgain();
    const { status, awaitsRecord, busy } = new Reconciliation(
      this.#rollbacks.marked(this.sets()),
      inventory,
      this.#objects,
    ).run();
    this.#rollbacks.expect(inventory, status.inventory ?? []);
    const end = performance.now();
    this.#restUntil = end + Math.min((end - start) * REST_FACTOR, MAX_REST_MS);
    if (!this.store.says(status)) {
      this.#unwrittenSince ??= performance.now();
      const patience = awaitsRecord ? this.#objects.inFlight && RECORD_PATIENCE_MS : busy && REPORT_PATIENCE_MS;
      const againAfterMs = this.#unwrittenSince + (patience || 0) - performance.now();
      if (againAfterMs > 0) return { againAfterMs };
      await this.store.write(status);
      this.wake();
    }
    this.#unwrittenSince = undefined;
    return undefined;
  }
}
