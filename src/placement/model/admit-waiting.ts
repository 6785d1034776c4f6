import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import { check } from '../../landscape/judge.ts';
import type { Landscape } from '../../landscape/landscape.ts';
import { denials } from '../../landscape/policies/enforcement.ts';
import { oldestFirst, type RequestInfo } from '../../landscape/request-info.ts';
import { purposeMissing, usablePurpose } from '../../landscape/rules/known-purpose.ts';
import type { Violation } from '../../landscape/rules/rule.ts';
import { type Tenant, Usage } from '../../landscape/usage.ts';
import { View } from '../../landscape/view.ts';
import { misfits } from './filters.ts';

export interface Blocked {
  request: RequestInfo;
  reason: Violation;
}

/**
 * Checks the rules again for each waiting request, against the claims and the requests admitted before it.
 * Whatever admission knew, this is the check that a grant rests on.
 */
export function admitWaiting(
  cluster: ClusterInfo,
  claims: ReadonlySet<string>,
  waiting: RequestInfo[],
  landscape: Landscape,
): { admitted: RequestInfo[]; blocked: Blocked[] } {
  const admitted: RequestInfo[] = [];
  const blocked: Blocked[] = [];
  if (waiting.length === 0) return { admitted, blocked };

  const view = new View(landscape, { bases: ['pin'] });
  const usage = new Usage([...claims].map((uid) => tenantOf(uid, landscape)));
  const againstPlan = cluster.planned ? denials(check('cluster', cluster, view), landscape) : [];

  const admit = (request: RequestInfo): void => {
    const purpose = usablePurpose(request, landscape);
    const [reason] = purpose
      ? [
          ...denials(check('request', request, view), landscape),
          ...againstPlan,
          ...misfits({ request, purpose, cluster, usage }, view),
        ]
      : [purposeMissing(request, landscape)];
    if (reason) {
      blocked.push({ request, reason });
      return;
    }
    admitted.push(request);
    usage.set({ id: request.key, basis: 'claim', request });
  };

  // An answer was promised its room, and so was a hold. A pin gets what they leave.
  const inOrder = waiting.toSorted(oldestFirst);
  for (const request of inOrder) if (!request.pinned) admit(request);
  for (const tenant of landscape.usageOf(cluster.key).tenants) if (tenant.basis === 'hold') usage.set(tenant);
  for (const request of inOrder) if (request.pinned) admit(request);
  return { admitted, blocked };
}

function tenantOf(uid: string, landscape: Landscape): Tenant {
  const request = landscape.requestByUid(uid);
  return request ? { id: request.key, basis: 'claim', request } : { id: uid, basis: 'orphan' };
}
