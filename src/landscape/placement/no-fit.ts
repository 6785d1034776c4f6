import type { Purpose } from '../../api/purpose.ts';
import { counted } from '../phrases.ts';
import type { RequestInfo } from '../request-info.ts';
import type { Placement, Violation } from '../rules/rule.ts';
import { hasPurpose, type View } from '../view.ts';
import { fullness } from './scores.ts';
import { candidatesFor, objections } from './search.ts';

interface Miss {
  placement: Placement;
  reasons: Violation[];
}

/** The `request-fits` violation: what is wrong with the nearest miss, with the rest, and with a new cluster. */
export function noFit(request: RequestInfo, purpose: Purpose, againstNew: Violation[], view: View): Violation {
  const misses = candidatesFor(request, purpose, view).map(({ placement }) => ({
    placement,
    reasons: objections(placement, view),
  }));
  const nearest = misses.reduce<Miss | undefined>(
    (best, miss) => (best && nearer(best, miss) ? best : miss),
    undefined,
  );
  const others = misses.filter((miss) => miss !== nearest);

  const sentences = [`no cluster can hold ClusterRequest ${request.key}`];
  if (nearest) sentences.push(`Nearest: ${spelledOut(nearest.reasons)}`);
  if (others.length > 0) sentences.push(`${counted(others.length, 'other')} ruled out by ${tally(others)}`);
  sentences.push(
    againstNew.length > 0
      ? `None can be created: ${spelledOut(againstNew)}`
      : `None can be created: Purpose ${request.purpose} has no template`,
  );
  const advice = (againstNew[0] ?? nearest?.reasons[0])?.advice;
  return {
    rule: 'request-fits',
    objects: [request.object],
    doubt: [...(nearest?.reasons ?? []), ...againstNew].find((reason) => reason.doubt)?.doubt,
    message: sentences.join('. '),
    advice: advice ?? `Have an administrator create a Cluster, or give Purpose ${request.purpose} a template.`,
  };
}

/** A cluster that serves the purpose is nearer than one that does not, then one with less against it, then the emptier. */
function nearer(a: Miss, b: Miss): boolean {
  const serves = ({ placement: { cluster, usage, request } }: Miss): number =>
    Number(hasPurpose(cluster, usage, request.purpose));
  const lead =
    serves(a) - serves(b) || b.reasons.length - a.reasons.length || fullness(b.placement) - fullness(a.placement);
  return lead === 0 ? a.placement.cluster.key < b.placement.cluster.key : lead > 0;
}

/** The rule's id, or for `request-fits` the name of the filter. */
export function causeOf({ rule, about }: Violation): string {
  return rule === 'request-fits' ? (about ?? rule) : rule;
}

function spelledOut(reasons: Violation[]): string {
  return reasons
    .slice(0, 3)
    .map((reason) => `${reason.message} (${causeOf(reason)})`)
    .join('; ');
}

function tally(misses: Miss[]): string {
  const counts = new Map<string, number>();
  for (const [first] of misses.map((miss) => miss.reasons)) {
    if (first) counts.set(causeOf(first), (counts.get(causeOf(first)) ?? 0) + 1);
  }
  return [...counts]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([cause, count]) => `${cause} (${count})`)
    .join(', ');
}
