import { setTimeout } from 'node:timers/promises';
import { after, atStart, type Controller, controller, type Outcome } from '../runtime/controller.ts';
import { newSecret, secretsOf, withSecret } from './registrations.ts';
import type { StoredRegistrations } from './stored-registrations.ts';

/** The API server prints the URL of a call that fails, and Berth need not even learn of that call. */
const REPLACE_EVERY_MS = 60_000;

/** Paths without a secret are left for this many rounds, so that an upgrade can replace the replicas that know none. */
const FIRST_SECRET_AFTER = 5;

/** API servers take up a changed registration in their own time. */
const GRACE_MS = 10_000;

/** Wrong guesses cause at most one live read in this time. */
const LIVE_READ_PAUSE_MS = 100;
const LIVE_READ_MS = 1000;

/**
 * The API server shows no certificate, so it is known by the secret at the end of the paths that it calls. The
 * registrations are the only place where that is stored.
 */
export class PathSecrets {
  /** Each with the time at which it stops being valid. */
  readonly #validUntil = new Map<string, number>();
  #nextRead: Promise<void> | undefined;

  constructor(
    private readonly registrations: StoredRegistrations,
    signal: AbortSignal,
  ) {
    registrations.onChange(signal, () => this.#follow());
    this.#follow();
  }

  /** The API server may have seen a new secret before this replica has. */
  async accepts(secret: string): Promise<boolean> {
    if (!this.#isValid(secret)) await this.#readLive();
    return this.#isValid(secret);
  }

  #isValid(secret: string): boolean {
    return performance.now() < (this.#validUntil.get(secret) ?? 0);
  }

  #follow(): void {
    const now = performance.now();
    for (const [secret, until] of this.#validUntil) {
      if (until <= now) this.#validUntil.delete(secret);
      else this.#validUntil.set(secret, Math.min(until, now + GRACE_MS));
    }
    for (const secret of secretsOf(this.registrations.all)) this.#validUntil.set(secret, Infinity);
  }

  /** Callers share a read that has yet to begin, so that none gets an answer from before its own call. */
  #readLive(): Promise<void> {
    this.#nextRead ??= setTimeout(LIVE_READ_PAUSE_MS).then(() => {
      this.#nextRead = undefined;
      return this.registrations.refresh(LIVE_READ_MS).catch(() => {});
    });
    return this.#nextRead;
  }
}

/** The Lease holder's part. It begins with a new secret, because a change of holder is how an outage ends. */
export function pathSecretController(registrations: StoredRegistrations, everyMs = REPLACE_EVERY_MS): Controller {
  return controller('path-secrets', () => {
    let plainSince: number | undefined;
    return {
      watches: [atStart()],
      async reconcile(): Promise<Outcome> {
        plainSince = secretsOf(registrations.all).includes('') ? (plainSince ?? performance.now()) : undefined;
        const secret = newSecret();
        if (plainSince === undefined || performance.now() - plainSince >= FIRST_SECRET_AFTER * everyMs)
          await registrations.update((stored) => (stored.webhooks ? withSecret(secret, stored) : undefined));
        return after(everyMs);
      },
    };
  });
}
