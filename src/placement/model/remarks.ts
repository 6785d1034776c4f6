import { type ClusterInfo, nameOf } from '../../landscape/cluster-info.ts';
import { check } from '../../landscape/judge.ts';
import type { Landscape } from '../../landscape/landscape.ts';
import { warningsOf } from '../../landscape/policies/enforcement.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import type { Violation } from '../../landscape/rules/rule.ts';
import { View } from '../../landscape/view.ts';
import { placementOn } from './objections.ts';

export interface Remarks {
  /** Those that a Policy let pass. */
  violations: Violation[];
  /** What the request's author should know. */
  warnings: string[];
}

/** What there is to say about a request on the cluster that it was given. */
export function remarksOn(request: RequestInfo, cluster: ClusterInfo, landscape: Landscape): Remarks {
  const violations = landscape.policies.size > 0 ? tolerated(request, cluster, landscape) : [];
  const warnings = warningsOf(violations, landscape);
  if (request.resources.size > 0 && !cluster.capacity) {
    warnings.push(
      `capacity: ${nameOf(cluster)} states no capacity, so the resources asked for are not set aside. An administrator can give it spec.capacity.`,
    );
  }
  return { violations, warnings };
}

function tolerated(request: RequestInfo, cluster: ClusterInfo, landscape: Landscape): Violation[] {
  const purpose = landscape.purposes.get(request.purpose);
  const view = new View(landscape, { request: request.key });
  return [
    ...check('request', request, view),
    ...(purpose ? check('placement', placementOn(cluster, request, purpose, view), view) : []),
    ...(cluster.planned ? check('cluster', cluster, view) : []),
  ];
}
