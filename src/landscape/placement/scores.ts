import type { Strategy } from '../../api/purpose.ts';
import type { Placement } from '../rules/rule.ts';
import { hasPurpose } from '../view.ts';

/** Compared from left to right; higher wins. Among equals the first by namespace and name wins. */
export type Scores = [ready: number, hasPurpose: number, ...strategy: number[]];

const STRATEGIES: Record<Strategy, (placement: Placement) => number[]> = {
  Balanced: (placement) => [-fullness(placement), -placement.usage.size],
  Pack: (placement) => [fullness(placement), placement.usage.size],
  Simple: () => [],
  // Drawn from the names, so that a dry run, a retry and the real create all get one answer.
  Random: ({ request, cluster }) => [scatter(`${request.key} ${cluster.key}`)],
};

export function scoresOf(placement: Placement): Scores {
  const { request, purpose, cluster, usage } = placement;
  const serves = hasPurpose(cluster, usage, request.purpose);
  return [Number(cluster.ready), Number(serves), ...STRATEGIES[purpose.spec.strategy](placement)];
}

export interface Candidate {
  placement: Placement;
  scores: Scores;
}

/** Negative when `a` is the better. */
export function bestFirst(a: Candidate, b: Candidate): number {
  for (let i = 0; i < a.scores.length; i++) {
    const lead = (b.scores[i] ?? 0) - (a.scores[i] ?? 0);
    if (lead !== 0) return lead;
  }
  return a.placement.cluster.key < b.placement.cluster.key ? -1 : 1;
}

/** The share taken of whatever is scarcest. A float will do: it only ranks clusters, and never decides what fits. */
export function fullness({ purpose, cluster, usage }: Placement): number {
  let share = purpose.spec.tenancyCount ? usage.size / purpose.spec.tenancyCount : 0;
  for (const [resource, used] of usage.resources) {
    const total = cluster.capacity?.get(resource);
    if (total) share = Math.max(share, Number(used) / Number(total));
  }
  return share;
}

/** A cheap, evenly spread hash: a search computes one for every cluster. */
function scatter(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  // Cluster names often differ only in their last character, which one round does not spread.
  return Math.imul(hash, 0x85ebca6b) >>> 0;
}
