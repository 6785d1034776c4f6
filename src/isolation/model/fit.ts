import { quickHash } from '../../landscape/names.ts';
import { isDedicatedTo, type Standing } from './marks.ts';
import type { Occupancy } from './occupancy.ts';
import { isIsolated, ORDINARY, type Tenant } from './tenants.ts';

/** Kubernetes puts a count before each. They name nobody, because tenants read them. */
export const Exclusion = {
  dedicated: 'node(s) are dedicated to another purpose or tenant',
  otherPurpose: 'node(s) serve another purpose',
  otherTenant: 'node(s) serve another tenant',
  notFree: 'node(s) are not free: they run pods without isolation',
  notTaken: "node(s) run none of this tenant's pods, and a DaemonSet takes no node",
} as const;
export type Exclusion = (typeof Exclusion)[keyof typeof Exclusion];

/** An extender's scores go from 0 to 10. */
export const Score = { taken: 10, next: 5 } as const;

/** Why a tenant's pod may not go to a node, if so. A mark with no pod behind it is about to go, and stops nobody. */
export function exclusion({ dedication, owners }: Standing, tenant: Tenant, perNode = false): Exclusion | undefined {
  if (dedication && !isDedicatedTo(dedication, tenant)) return Exclusion.dedicated;
  for (const owner of owners) {
    if (owner === tenant.owner) continue;
    if (owner === ORDINARY) return Exclusion.notFree;
    return owner.startsWith('purpose') ? Exclusion.otherPurpose : Exclusion.otherTenant;
  }
  // Or one log agent would take every free node of the cluster.
  return perNode && owners.length === 0 && isIsolated(tenant.owner) ? Exclusion.notTaken : undefined;
}

/**
 * For each node, whether it passes the filter and what excludes it. A free node would lose to any that the tenant has,
 * so it then does not pass: scoring every node is most of the scheduler's work.
 */
export function sift(
  occupancy: Occupancy,
  tenant: Tenant,
  nodes: readonly string[],
  perNode: boolean,
): { passes: boolean[]; reasons: (Exclusion | undefined)[] } {
  const standings = nodes.map((node) => occupancy.standing(node));
  const reasons = standings.map((standing) => exclusion(standing, tenant, perNode));
  const own = standings.map(({ owners }, index) => !reasons[index] && owners.length > 0);
  return { passes: isIsolated(tenant.owner) && own.includes(true) ? own : reasons.map((reason) => !reason), reasons };
}

/**
 * The nodes that score above zero: those that the tenant has, and the one empty node that it would take next.
 * The scheduler scores a pod before the previous one's bind has arrived, so that choice must not depend on binds:
 * each owner has an order of its own, in which a burst of its pods agrees on one node, and other owners on others.
 */
export function scores(occupancy: Occupancy, tenant: Tenant, nodes: readonly string[]): Map<string, number> {
  const result = new Map<string, number>();
  const seed = quickHash(tenant.owner);
  let next: string | undefined;
  let best = -1;
  for (const node of nodes) {
    const standing = occupancy.standing(node);
    if (exclusion(standing, tenant)) continue;
    if (standing.owners.length > 0) {
      result.set(node, Score.taken);
      continue;
    }
    // Nobody else can use a dedicated node, so those go first.
    const rank = (quickHash(node, seed) >>> 0) + (standing.dedication ? 2 ** 32 : 0);
    if (rank > best) [next, best] = [node, rank];
  }
  return next === undefined ? result : result.set(next, Score.next);
}
