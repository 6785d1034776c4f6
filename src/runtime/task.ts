import { onAbort } from '../kube/abort.ts';

/** Work in the background that ends with `parent`, or when it is stopped. `work` must not reject. */
export class Task {
  readonly #stopping = new AbortController();
  readonly #done: Promise<void>;

  constructor(parent: AbortSignal, work: (signal: AbortSignal) => Promise<void>) {
    const stopListening = onAbort(parent, () => this.#stopping.abort());
    this.#done = work(this.#stopping.signal).finally(stopListening);
  }

  /** Resolves once the work has ended. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#done;
  }
}
