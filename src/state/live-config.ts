import { DEFAULT_CONFIG, type OperatorConfig } from '../api/operator-config.ts';
import { onAbort } from '../kube/abort.ts';

/** The last good configuration. Read `current` at each use: a reload replaces it. */
export class LiveConfig {
  readonly #listeners = new Set<() => void>();
  #current: OperatorConfig = DEFAULT_CONFIG;

  get current(): OperatorConfig {
    return this.#current;
  }

  set(config: OperatorConfig): void {
    this.#current = config;
    for (const listener of this.#listeners) listener();
  }

  onChange(signal: AbortSignal, listener: () => void): void {
    this.#listeners.add(listener);
    onAbort(signal, () => this.#listeners.delete(listener));
  }
}
