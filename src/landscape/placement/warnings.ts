import { type ClusterInfo, nameOf } from '../cluster-info.ts';
import { actionFor, check } from '../judge.ts';
import type { Landscape } from '../landscape.ts';
import type { RequestInfo } from '../request-info.ts';
import { formatViolation } from '../rules/rule.ts';
import { View } from '../view.ts';
import { placementOn } from './search.ts';

/** What the author of a placed request should know about its cluster. */
export function warningsFor(request: RequestInfo, cluster: ClusterInfo, landscape: Landscape): string[] {
  const purpose = landscape.purposes.get(request.purpose);
  const view = new View(landscape, { request: request.key });
  const tolerated = [
    ...(purpose ? check('placement', placementOn(cluster, request, purpose, view), view) : []),
    ...(cluster.planned ? check('cluster', cluster, view) : []),
  ];
  const warnings = tolerated.filter((violation) => actionFor(violation, landscape) === 'Warn').map(formatViolation);
  if (request.resources.size > 0 && !cluster.capacity) {
    warnings.push(`capacity: ${nameOf(cluster)} states no capacity, so the resources asked for are not set aside.`);
  }
  return [...new Set(warnings)];
}
