import { isExclusive, type Purpose } from '../../api/purpose.ts';
import { type ClusterInfo, nameOf } from '../cluster-info.ts';
import { check } from '../judge.ts';
import { denials } from '../policy/enforcement.ts';
import type { RequestInfo } from '../request-info.ts';
import type { Placement, Violation } from '../rules/rule.ts';
import { full } from '../rules/tenancy.ts';
import { Usage } from '../usage.ts';
import type { View } from '../view.ts';
import { misfits } from './filters.ts';
import { bestFirst, type Candidate, scoresOf } from './scores.ts';

export function placementOn(cluster: ClusterInfo, request: RequestInfo, purpose: Purpose, view: View): Placement {
  return { request, purpose, cluster, usage: view.usageOf(cluster.key) };
}

/** The clusters that a request could get. Under an Exclusive template, that is only one made for it earlier. */
export function candidatesFor(request: RequestInfo, purpose: Purpose, view: View): Candidate[] {
  const clusters = isExclusive(purpose)
    ? view.clusters().filter((cluster) => cluster.reservedFor === request.key)
    : view.clusters();
  return clusters.map((cluster) => {
    const placement = placementOn(cluster, request, purpose, view);
    return { placement, scores: scoresOf(placement) };
  });
}

/** Why Berth would not choose a cluster. Like openMCP, it counts the requests of every purpose against tenancyCount. */
export function objections(placement: Placement, view: View): Violation[] {
  const { request, purpose, cluster, usage } = placement;
  const found = misfits(placement, view);
  if (found.length > 0) return found;
  const limit = purpose.spec.tenancyCount;
  if (limit && usage.size >= limit) return [full(cluster, usage.size, request.purpose, limit)];
  // After a restore, those requests are on their way back, and nobody knows how much room they need.
  if (cluster.capacity && request.resources.size > 0 && usage.count('orphan') > 0) {
    const message = `${nameOf(cluster)} has claims of unknown requests`;
    return [{ rule: 'request-fits', about: 'orphans', message, advice: 'Try again when they have been swept.' }];
  }
  return [];
}

/** Why a cluster cannot be created for a request. */
export function objectionsToPlan(plan: ClusterInfo, request: RequestInfo, purpose: Purpose, view: View): Violation[] {
  const own = denials(check('cluster', plan, view), view.landscape);
  const placed = misfits({ request, purpose, cluster: plan, usage: new Usage() }, view);
  return [...placed, ...own.filter(({ rule }) => !placed.some((violation) => violation.rule === rule))];
}

/** The best cluster that fits. Scoring is cheaper than filtering, so only a cluster that would win is filtered. */
export function bestFit(request: RequestInfo, purpose: Purpose, view: View): ClusterInfo | undefined {
  let best: Candidate | undefined;
  for (const candidate of candidatesFor(request, purpose, view)) {
    if (best && bestFirst(candidate, best) > 0) continue;
    if (objections(candidate.placement, view).length === 0) best = candidate;
  }
  return best?.placement.cluster;
}
