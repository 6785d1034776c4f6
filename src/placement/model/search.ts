import { isExclusive, type Purpose } from '../../api/purpose.ts';
import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import { Counts } from '../../landscape/counts.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import { hasRoom } from '../../landscape/rules/capacity.ts';
import type { Violation } from '../../landscape/rules/rule.ts';
import type { View } from '../../landscape/view.ts';
import { isAnothers } from './anothers.ts';
import { causeOf, objections, placementOn } from './objections.ts';
import { byScores, type Candidate, candidateOf, nearestFirst, orderFor } from './scores.ts';
import { type Shortlist, shortlistFor, usualCause } from './shortlist.ts';

export interface Misses {
  nearest: Violation[];
  others: Counts;
}

/** One request's look at the clusters there are. It answers as a pass over all of them would. */
export class Search {
  /** Under an Exclusive template there is none: a request can get only a cluster that was made for it earlier. */
  readonly #shortlist: Shortlist | undefined;
  /** The few clusters that look different to this request or in this view, so that the shortlist cannot speak for them. */
  readonly #apart: ReadonlySet<string>;
  readonly #ownCandidates: Candidate[];

  constructor(
    private readonly request: RequestInfo,
    private readonly purpose: Purpose,
    private readonly view: View,
  ) {
    const reserved = view.landscape.tagged(`for ${request.key}`);
    this.#shortlist = isExclusive(purpose) ? undefined : shortlistFor(request, purpose, view.landscape);
    this.#apart = new Set(this.#shortlist ? [...reserved, ...view.differing()] : reserved);
    this.#ownCandidates = [...this.#apart].flatMap((key) => {
      const cluster = view.cluster(key);
      return cluster ? [candidateOf(placementOn(cluster, request, purpose, view), view)] : [];
    });
  }

  /** The best cluster that fits. Only one that would win is checked against the rules. */
  best(): ClusterInfo | undefined {
    const order = orderFor(this.request, this.purpose);
    const byLot = this.purpose.spec.strategy === 'Random';
    let best = this.#ownCandidates.toSorted(order).find((candidate) => this.#fits(candidate));
    this.#shortlist?.open.find((candidate) => {
      // The rest is further behind, except that a lot can fall on any of equal scores.
      if (best && order(candidate, best) > 0) return !byLot || byScores(candidate, best) > 0;
      if (!this.#apart.has(candidate.cluster.key) && this.#fits(candidate)) best = candidate;
      return false;
    }, this.request.resources);
    return best?.cluster;
  }

  /** Where nothing fits: what is against the nearest miss, and how many of the others each cause rules out. */
  misses(): Misses {
    const mayBeNamed = ({ cluster }: Candidate): boolean => !isAnothers(cluster, this.request, this.view.landscape);
    const listed = this.#shortlist?.all.find((one) => !this.#apart.has(one.cluster.key) && mayBeNamed(one));
    const [nearest] = [...this.#ownCandidates.filter(mayBeNamed), ...(listed ? [listed] : [])].sort(nearestFirst);

    const examined = [...this.#ownCandidates];
    this.#shortlist?.open.find((candidate) => {
      if (!this.#apart.has(candidate.cluster.key) && hasRoom(this.request, candidate)) examined.push(candidate);
      return false;
    }, this.request.resources);
    const others =
      this.#shortlist?.causesExcept([...this.#apart, ...examined.map(({ cluster }) => cluster.key)]) ?? new Counts();
    for (const candidate of examined) others.add(this.#causeAgainst(candidate), 1);
    if (nearest) others.add(this.#causeAgainst(nearest), -1);
    return { nearest: nearest ? this.#objectionsTo(nearest) : [], others };
  }

  #fits(candidate: Candidate): boolean {
    return hasRoom(this.request, candidate) && this.#objectionsTo(candidate).length === 0;
  }

  #causeAgainst(candidate: Candidate): string | undefined {
    const open = candidate.standing.length === 0 && hasRoom(this.request, candidate);
    return open ? this.#objectionsTo(candidate).map(causeOf)[0] : usualCause(candidate);
  }

  #objectionsTo({ cluster }: Candidate): Violation[] {
    return objections(placementOn(cluster, this.request, this.purpose, this.view), this.view);
  }
}
