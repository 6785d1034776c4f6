import type { Target } from '../../api/resource-set.ts';

const MIB = 1024 * 1024;
const MAX_VALUES = 10_000;
const MAX_LENGTH = 2 * MIB;

/** Adds up what template values put into one set for one cluster, so that the limits hold for the whole set. */
export class Expansion {
  #values = 0;
  #length = 0;

  /** `target` is where the result goes. Certificates have none. */
  constructor(readonly target?: Target) {}

  add(text: string): void {
    this.#values++;
    this.#length += text.length;
  }

  /** The limit that has been passed, if any. */
  get excess(): string | undefined {
    if (this.#values > MAX_VALUES) {
      return `the set has more than ${MAX_VALUES.toLocaleString('en')} template values. Split it`;
    }
    if (this.#length <= MAX_LENGTH) return undefined;
    return `the set's template values expand to more than ${MAX_LENGTH / MIB} MiB. Use fewer or shorter ones`;
  }
}
