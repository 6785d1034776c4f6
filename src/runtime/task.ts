import { onAbort, pause } from '../kube/abort.ts';
import { type Backoff, delayAfter } from './backoff.ts';

type Work<T = void> = (signal: AbortSignal) => Promise<T>;

/** Work in the background that ends with `parent`, or when it is stopped. `work` must not reject. */
export class Task {
  readonly #stopping = new AbortController();
  readonly #done: Promise<void>;

  constructor(parent: AbortSignal, work: Work) {
    const stopListening = onAbort(parent, () => this.#stopping.abort());
    this.#done = work(this.#stopping.signal).finally(stopListening);
  }

  /** Resolves once the work has ended. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#done;
  }
}

/** Whatever `work` starts with its signal, such as a watch, ends when it does, and also when it fails. */
export async function scoped<T>(parent: AbortSignal, work: Work<T>): Promise<T> {
  const scope = new AbortController();
  const stopListening = onAbort(parent, () => scope.abort(parent.reason));
  try {
    return await work(scope.signal);
  } finally {
    stopListening();
    scope.abort();
  }
}

export interface Retry extends Backoff {
  onFailure(error: unknown): unknown;
}

/** Tries `work` until it succeeds or `signal` aborts. Never rejects. `healthy` starts the back-off afresh. */
export async function retrying(
  signal: AbortSignal,
  retry: Retry,
  work: (signal: AbortSignal, healthy: () => void) => Promise<void>,
): Promise<void> {
  let failures = 0;
  const healthy = (): void => {
    failures = 0;
  };
  while (!signal.aborted) {
    try {
      return await scoped(signal, (attempt) => work(attempt, healthy));
    } catch (error) {
      if (!signal.aborted) await retry.onFailure(error);
    }
    await pause(delayAfter(failures++, retry), signal);
  }
}
