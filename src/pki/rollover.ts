import { certificatesIn, expiryOf, type Identity, isTrustedBy } from './identity.ts';

/** An old CA outlasts the wait of the slowest replica by this factor. */
const RETIREMENT = 5;

export interface Observation {
  /** The newest identity, from the files or the Secret. */
  offered: Identity;
  /** The CAs that the API server trusts: a list for each `caBundle`. */
  bundles: string[][];
  /** In milliseconds since 1970. */
  now: number;
}

/**
 * Takes one replica from a CA to the next without a gap: trust the new one, wait, use it, wait, drop the old one.
 * Replicas get their files at different times and never talk about it. The registrations are what they share.
 */
export class Rollover {
  #served: Identity;
  /** Since when each CA has been in every bundle. */
  #trustedSince: Map<string, number>;
  /** Until when each CA is trusted here. One that has run out is remembered until it has left the bundles. */
  readonly #trustedUntil = new Map<string, number>();
  #needed: string[] = [];
  #last: Observation;

  constructor(
    first: Observation,
    private readonly settleMs: number,
  ) {
    this.#served = first.offered;
    this.#last = first;
    this.#trustedSince = new Map(inAll(first.bundles).map((ca) => [ca, -Infinity]));
    this.advance(first);
  }

  /** What to serve, and the CAs that peers and the API server should trust. */
  get identity(): Identity {
    const trusted = [...this.#trustedUntil].filter(([, until]) => until >= this.#last.now).map(([ca]) => ca);
    return { ...this.#served, ca: trusted.join('') };
  }

  /** Whether the API server accepts what is served. */
  get isAccepted(): boolean {
    const { bundles, now } = this.#last;
    return expiryOf(this.#served.cert).getTime() > now && trusts(bundles, this.#served);
  }

  /** Nothing will change by waiting. */
  get isAtRest(): boolean {
    return this.#served === this.#last.offered && this.#trustedUntil.size === this.#needed.length;
  }

  advance(observation: Observation): void {
    const { offered, bundles, now } = observation;
    this.#last = observation;
    this.#trustedSince = new Map(inAll(bundles).map((ca) => [ca, this.#trustedSince.get(ca) ?? now]));
    if (this.#mayServe(offered)) this.#served = offered;

    // The time of a CA starts when it is no longer needed, however long ago the last observation was.
    const until = now + RETIREMENT * this.settleMs;
    const neededBefore = this.#needed;
    this.#needed = [...new Set(certificatesIn(this.#served.ca + offered.ca))];
    for (const ca of [...neededBefore, ...this.#needed]) this.#trustedUntil.set(ca, until);
    // A CA beside ours is what another replica has, sooner or later than we do. One in place of ours is a mistake.
    for (const ca of bundles.filter((bundle) => isTrustedBy(bundle, this.#served.cert)).flat()) {
      if (!this.#trustedUntil.has(ca)) this.#trustedUntil.set(ca, until);
    }
    for (const [ca, end] of this.#trustedUntil) {
      if (end < now && !bundles.some((bundle) => bundle.includes(ca))) this.#trustedUntil.delete(ca);
    }
  }

  #mayServe(offered: Identity): boolean {
    const { bundles, now } = this.#last;
    if (offered.cert === this.#served.cert || bundles.length === 0) return true;
    if (expiryOf(this.#served.cert).getTime() <= now) return true;
    // An injector has replaced the old CA, so there is nothing left to wait for.
    if (!trusts(bundles, this.#served)) return trusts(bundles, offered);
    const settled = [...this.#trustedSince].filter(([, since]) => now - since >= this.settleMs).map(([ca]) => ca);
    return isTrustedBy(settled, offered.cert);
  }
}

function trusts(bundles: string[][], { cert }: Identity): boolean {
  return bundles.every((bundle) => isTrustedBy(bundle, cert));
}

function inAll([first = [], ...others]: string[][]): string[] {
  return first.filter((ca) => others.every((bundle) => bundle.includes(ca)));
}
