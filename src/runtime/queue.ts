import type { Logger } from 'pino';
import { aborted } from '../kube/abort.ts';
import { isConflict } from '../kube/errors.ts';
import { delayAfter } from './backoff.ts';

export type Outcome = undefined | { againAfterMs: number };

export interface WorkQueueOptions {
  name: string;
  log: Logger;
  workers: number;
  reconcile: (key: string) => Promise<Outcome>;
}

const RETRY = { firstMs: 10, lastMs: 30_000 };
/** Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Reconciles keys in the order they came, each by one worker at a time, however often it was added meanwhile. */
export class WorkQueue {
  /** Those at work in this process, for its metrics. */
  static readonly running = new Set<WorkQueue>();

  readonly #log: Logger;
  readonly #ready = new Set<string>();
  /** A Set's iterator sees later additions. Keeping one makes a FIFO; a new one would walk over the deleted entries. */
  readonly #head = this.#ready.values();
  readonly #active = new Map<string, Promise<void>>();
  /** Active keys that were added again. */
  readonly #again = new Set<string>();
  readonly #delayed = new Map<string, { due: number; timer: NodeJS.Timeout }>();
  readonly #failures = new Map<string, number>();
  #running: AbortSignal | undefined;
  #dispatch: NodeJS.Immediate | undefined;

  constructor(private readonly options: WorkQueueOptions) {
    this.#log = options.log.child({ queue: options.name });
  }

  get name(): string {
    return this.options.name;
  }

  /** Keys whose last reconcile failed. */
  get failing(): number {
    return this.#failures.size;
  }

  /** Keys that wait for a worker. Those in work or delayed do not count. */
  get size(): number {
    return this.#ready.size + this.#again.size;
  }

  add(key: string): void {
    (this.#active.has(key) ? this.#again : this.#ready).add(key);
    this.#wake();
  }

  /** Of several delays for one key, the one that ends first is kept. */
  addAfter(key: string, ms: number): void {
    const due = performance.now() + ms;
    const earlier = this.#delayed.get(key);
    if (earlier && earlier.due <= due) return;
    clearTimeout(earlier?.timer);
    const fire = (): void => {
      this.#delayed.delete(key);
      this.add(key);
    };
    const timer = setTimeout(fire, Math.min(Math.max(ms, 0), MAX_TIMER_MS));
    if (this.#running?.aborted) timer.unref();
    this.#delayed.set(key, { due, timer });
  }

  /** Works until `signal` aborts, then waits for the work in flight and drops the delays. */
  async run(signal: AbortSignal): Promise<void> {
    this.#running = signal;
    this.#wake();
    WorkQueue.running.add(this);
    await aborted(signal);
    WorkQueue.running.delete(this);
    await Promise.all(this.#active.values());
    for (const { timer } of this.#delayed.values()) clearTimeout(timer);
    this.#delayed.clear();
    this.#failures.clear();
  }

  /** Work starts on a later turn of the event loop, so that a busy queue cannot starve I/O. */
  #wake(): void {
    this.#dispatch ??= setImmediate(() => {
      this.#dispatch = undefined;
      while (this.#running?.aborted === false && this.#ready.size > 0 && this.#active.size < this.options.workers) {
        this.#begin(this.#head.next().value as string);
      }
    });
  }

  #begin(key: string): void {
    this.#ready.delete(key);
    // Deferred, so that the key is active by the time `reconcile` can add it.
    const work = Promise.resolve().then(async () => {
      await this.#reconcile(key);
      this.#active.delete(key);
      if (this.#again.delete(key)) this.#ready.add(key);
      this.#wake();
    });
    this.#active.set(key, work);
  }

  async #reconcile(key: string): Promise<void> {
    try {
      const outcome = await this.options.reconcile(key);
      this.#failures.delete(key);
      if (outcome) this.addAfter(key, outcome.againAfterMs);
    } catch (err) {
      const failures = this.#failures.get(key) ?? 0;
      const retryMs = delayAfter(failures, RETRY);
      this.#failures.set(key, failures + 1);
      this.addAfter(key, retryMs);
      const expected = isConflict(err) || (this.#running?.aborted && err === this.#running.reason);
      this.#log[expected ? 'debug' : 'warn']({ key, err, retryMs }, 'Reconcile failed');
    }
  }
}
