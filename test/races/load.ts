import { setTimeout } from 'node:timers/promises';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import type { TestLandscape } from '../support/landscape.ts';
import { request } from '../support/objects.ts';
import { answerOf } from '../support/placement.ts';

export interface Attempt {
  sent: number;
  ended: number;
  answer?: string;
  error?: string;
}

const AT_ONCE = 4;
const PAUSE_MS = 50;

/** Creates requests, a few at a time, until `stop`. */
export class Load {
  readonly attempts: Attempt[] = [];
  #stopped = false;
  readonly #done: Promise<void>;

  /** An open connection outlives any certificate. With `reconnect`, each round needs new handshakes. */
  constructor(
    private readonly land: TestLandscape,
    private readonly purpose: string,
    { reconnect = false } = {},
  ) {
    this.#done = (async () => {
      while (!this.#stopped) {
        await Promise.all(Array.from({ length: AT_ONCE }, () => this.#create()));
        if (reconnect) await land.front.hangUp();
        await setTimeout(PAUSE_MS);
      }
    })();
  }

  get failures(): Attempt[] {
    return this.attempts.filter(({ error }) => error);
  }

  /** Resolves when some more rounds have run. */
  async goOn(): Promise<void> {
    const enough = this.attempts.length + 5 * AT_ONCE;
    while (this.attempts.length < enough) await setTimeout(PAUSE_MS);
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.#done;
  }

  async #create(): Promise<void> {
    const object = request('', this.purpose, {}, { name: undefined, generateName: `${this.purpose}-` });
    const sent = performance.now();
    const outcome = await this.land.admin.create(ClusterRequests, object).then(
      (stored) => ({ answer: answerOf(stored) }),
      (error) => ({ error: error.message }),
    );
    this.attempts.push({ sent, ended: performance.now(), ...outcome });
  }
}
