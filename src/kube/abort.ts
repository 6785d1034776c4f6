import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Calls `listener` when `signal` aborts, at once if it has, and returns the way to stop listening.
 * `AbortSignal.any` is no substitute: on Node 20 it leaks for as long as the longest-lived signal.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) {
    listener();
  } else if (signal) {
    // Every call in flight listens to the process's one shutdown signal, which is no leak.
    setMaxListeners(0, signal);
    signal.addEventListener('abort', listener, { once: true });
  }
  return () => signal?.removeEventListener('abort', listener);
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, () => resolve()));
}

/** Waits for `ms` or until `signal` aborts. Never rejects. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal);
  return sleep(ms, undefined, { signal }).catch(() => {});
}

/** Settles like `work`, or rejects as soon as `signal` aborts, whether or not `work` notices. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason));
    work.finally(stopListening).then(resolve, reject);
  });
}

/** A signal that aborts with `parent`, or after `ms`. Its owner must call `end`. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout;
  readonly #stopListening: () => void;
  readonly signal = this.#controller.signal;

  constructor(ms: number, parent?: AbortSignal) {
    this.#timer = setTimeout(() => this.#controller.abort(new Error(`no answer for ${ms / 1000} s`)), ms);
    this.#stopListening = onAbort(parent, () => this.#controller.abort(parent?.reason));
  }

  /** Starts the time again. */
  extend(): void {
    this.#timer.refresh();
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#stopListening();
  }
}

/** Gives `work` a signal that aborts with `parent`, or after `ms`. */
export function within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>, parent?: AbortSignal): Promise<T> {
  const deadline = new Deadline(ms, parent);
  return work(deadline.signal).finally(() => deadline.end());
}
