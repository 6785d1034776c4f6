import { isExclusive, type Purpose } from '../../api/purpose.ts';
import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import { check } from '../../landscape/judge.ts';
import type { Landscape } from '../../landscape/landscape.ts';
import { type Decision, place } from '../../landscape/placement/place.ts';
import { bestFirst, type Candidate, scoresOf } from '../../landscape/placement/scores.ts';
import { candidatesFor, objections, placementOn } from '../../landscape/placement/search.ts';
import { denials } from '../../landscape/policy/enforcement.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import { usablePurpose } from '../../landscape/rules/known-purpose.ts';
import type { Violation } from '../../landscape/rules/rule.ts';
import { View } from '../../landscape/view.ts';

/**
 * Gives the decisions of `place` for many new requests in a row. `place` scores every cluster each time. But one grant
 * changes the scores of one cluster, so this keeps the clusters in order for each purpose.
 */
export class BatchPlacer {
  readonly #rankings = new Map<Purpose, Ranking>();

  constructor(private readonly landscape: Landscape) {}

  place(request: RequestInfo): Decision {
    const cluster = this.#bestFit(request);
    return cluster ? { outcome: 'placed', cluster } : place(request, this.landscape, request.uid);
  }

  /** To be called when a cluster is new, or has a new tenant. */
  changed(clusterKey: string): void {
    for (const ranking of this.#rankings.values()) ranking.stale.add(clusterKey);
  }

  #bestFit(request: RequestInfo): ClusterInfo | undefined {
    const purpose = usablePurpose(request, this.landscape);
    // In these cases the order depends on the request.
    if (!purpose || request.pinned || isExclusive(purpose) || purpose.spec.strategy === 'Random') return undefined;
    const view = new View(this.landscape);
    if (denials(check('request', request, view), this.landscape).length > 0) return undefined;

    const ranking = this.#rankings.get(purpose) ?? new Ranking(candidatesFor(request, purpose, view));
    this.#rankings.set(purpose, ranking);
    return ranking.firstThatFits(request, purpose, view);
  }
}

interface Entry extends Candidate {
  /** The requirements that it has turned away, and would again as long as it does not change. */
  turnedAway?: Set<number>;
}

class Ranking {
  readonly stale = new Set<string>();
  readonly #inOrder: Entry[];
  readonly #byCluster: Map<string, Entry>;
  readonly #demands = new Map<string, number>();

  constructor(candidates: Candidate[]) {
    this.#inOrder = candidates.sort(bestFirst);
    this.#byCluster = new Map(candidates.map((candidate) => [candidate.placement.cluster.key, candidate]));
  }

  firstThatFits(request: RequestInfo, purpose: Purpose, view: View): ClusterInfo | undefined {
    for (const key of this.stale) {
      const cluster = view.cluster(key);
      const placement = cluster && placementOn(cluster, request, purpose, view);
      if (placement) this.#rank({ placement, scores: scoresOf(placement) });
    }
    this.stale.clear();

    const text = JSON.stringify(request.requirements);
    const demand = this.#demands.get(text) ?? this.#demands.size;
    this.#demands.set(text, demand);
    for (const entry of this.#inOrder) {
      if (entry.turnedAway?.has(demand)) continue;
      const { cluster } = entry.placement;
      const against = objections(placementOn(cluster, request, purpose, view), view);
      if (against.length === 0) return cluster;
      if (against.some((reason) => holdsForAllAlike(reason, request, cluster))) {
        entry.turnedAway = (entry.turnedAway ?? new Set<number>()).add(demand);
      }
    }
    return undefined;
  }

  #rank(entry: Entry): void {
    const { key } = entry.placement.cluster;
    const old = this.#byCluster.get(key);
    if (old) this.#inOrder.splice(this.#inOrder.indexOf(old), 1);
    this.#byCluster.set(key, entry);

    let [low, high] = [0, this.#inOrder.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (bestFirst(this.#inOrder[middle] ?? entry, entry) < 0) low = middle + 1;
      else high = middle;
    }
    this.#inOrder.splice(low, 0, entry);
  }
}

/** Whether any request with this purpose and these requirements would meet the same objection, whoever files it. */
function holdsForAllAlike({ rule, about }: Violation, { purpose }: RequestInfo, cluster: ClusterInfo): boolean {
  if (rule === 'request-fits') return about !== 'scope';
  if (rule === 'tenancy') return about === purpose || (cluster.exclusive && cluster.reservedFor === undefined);
  return rule === 'capacity' || rule === 'purpose-sharing';
}
