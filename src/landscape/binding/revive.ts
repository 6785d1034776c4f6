import { namespacedName } from '../../api/meta.ts';
import type { ClusterInfo } from '../cluster-info.ts';
import type { Landscape } from '../landscape.ts';
import { clusterFrom } from '../placement/new-cluster.ts';
import { objectionsToPlan } from '../placement/objections.ts';
import { oldestFirst } from '../request-info.ts';
import { usablePurpose } from '../rules/known-purpose.ts';
import { View } from '../view.ts';

/**
 * A plan for a cluster that answers name but that does not exist: the last leader took the plan with it, or the
 * Cluster was removed by force. A pin revives nothing, since its Cluster may yet return from a backup.
 */
export function revivePlan(landscape: Landscape, key: string): ClusterInfo | undefined {
  if (landscape.clusters.has(key)) return undefined;
  const ref = namespacedName(key);
  const view = new View(landscape, { bases: ['pin', 'hold'] });

  for (const request of landscape.requestsNaming(key).sort(oldestFirst)) {
    const purpose = usablePurpose(request, landscape);
    const template = purpose?.spec.template;
    if (request.pinned || request.terminating || !landscape.schedules(request.object) || !purpose || !template)
      continue;
    if (ref.namespace !== (template.metadata?.namespace ?? request.namespace)) continue;
    const plan = clusterFrom(template, request, ref, landscape);
    if (objectionsToPlan(plan, request, purpose, view).length === 0) return plan;
  }
  return undefined;
}
