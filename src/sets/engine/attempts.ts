import { delayAfter } from '../../runtime/backoff.ts';

/** Where one object stands. */
export type Progress =
  /** `doubt` is final too: the object is not deleted, as Berth may not have made it. */
  | { state: 'done' | 'busy' | 'doubt' }
  /** `waiting` ends by itself, `held` is Berth's choice and no fault, and `failed` needs someone. */
  | { state: 'waiting' | 'held' | 'failed'; message: string };

export const DONE: Progress = { state: 'done' };
export const BUSY: Progress = { state: 'busy' };
export const IN_DOUBT: Progress = { state: 'doubt' };

const RETRY = { firstMs: 50, lastMs: 30_000 };
/** New rights and new CRDs take a moment to be served, so the first failures are not news. */
const QUIET_FAILURES = 2;

interface Attempt {
  version: string;
  progress: Progress;
  tries: number;
  phase: 'running' | 'resting' | 'due';
  timer?: NodeJS.Timeout;
}

/**
 * Runs calls in the background, one at a time for each id, and remembers how they ended. A reconcile therefore never waits
 * for the cluster: a call that hangs or keeps failing delays no other object.
 */
export class Attempts {
  readonly #attempts = new Map<string, Attempt>();
  readonly #asked = new Set<string>();
  readonly #running = new Set<Promise<void>>();
  #awaited = 0;

  /** `wake` is called when asking again may give another answer. */
  constructor(private readonly wake: () => void) {}

  get inFlight(): boolean {
    return this.#awaited > 0;
  }

  /**
   * Starts `work` if it is due, and says where it stands. `work` must not reject; with undefined it says that it has
   * changed something, and is forgotten. What is not done is tried again ever later, or at once for another `version`.
   */
  run(id: string, version: string, work: () => Promise<Progress | undefined>): Progress {
    return this.runAside(id, version, () => {
      this.#awaited++;
      return work().finally(() => this.#awaited--);
    });
  }

  /** The same for work that nothing waits for, and that does not count as in flight. */
  runAside(id: string, version: string, work: () => Promise<Progress | undefined>): Progress {
    this.#asked.add(id);
    let attempt = this.#attempts.get(id);
    if (attempt?.phase === 'running' && attempt.version !== version) return BUSY;
    if (attempt?.version !== version) {
      clearTimeout(attempt?.timer);
      attempt = { version, progress: BUSY, tries: 0, phase: 'due' };
      this.#attempts.set(id, attempt);
    }
    if (attempt.phase === 'due') this.#start(id, attempt, work);
    return attempt.progress;
  }

  /** Forgets what nobody has asked about since the last sweep. */
  sweep(): void {
    for (const [id, { phase, timer }] of this.#attempts) {
      if (this.#asked.has(id) || phase === 'running') continue;
      clearTimeout(timer);
      this.#attempts.delete(id);
    }
    this.#asked.clear();
  }

  async settle(): Promise<void> {
    await Promise.all(this.#running);
    for (const { timer } of this.#attempts.values()) clearTimeout(timer);
  }

  #start(id: string, attempt: Attempt, work: () => Promise<Progress | undefined>): void {
    attempt.phase = 'running';
    const running = work().then((progress) => {
      this.#running.delete(running);
      if (progress) this.#rest(attempt, progress);
      else this.#attempts.delete(id);
      this.wake();
    });
    this.#running.add(running);
  }

  #rest(attempt: Attempt, progress: Progress): void {
    attempt.phase = 'resting';
    if (progress.state !== 'failed' || attempt.tries >= QUIET_FAILURES) attempt.progress = progress;
    if (progress.state === 'done' || progress.state === 'doubt') return;
    const due = (): void => {
      attempt.phase = 'due';
      this.wake();
    };
    attempt.timer = setTimeout(due, delayAfter(attempt.tries++, RETRY));
  }
}
