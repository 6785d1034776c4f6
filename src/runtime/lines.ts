import pLimit, { type LimitFunction } from 'p-limit';

/** A line to wait in for each key, so that work on one never waits for work on another. */
export class Lines {
  readonly #lines = new Map<string, { limit: LimitFunction; users: number }>();

  constructor(private readonly atOnce: number) {}

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? { limit: pLimit(this.atOnce), users: 0 };
    this.#lines.set(key, line);
    line.users++;
    return line.limit(work).finally(() => --line.users === 0 && this.#lines.delete(key));
  }
}
