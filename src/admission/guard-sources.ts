import { PROPAGATED_PREFIX } from '../api/keys.ts';
import type { KubeObject } from '../api/meta.ts';
import { isA } from '../api/meta.ts';
import { type ResourceSet, ResourceSets } from '../api/resource-set.ts';
import { sourcesOf } from '../landscape/sets/source-policy.ts';
import type { Guard } from './guard.ts';

/** Sees to it that only a set's authors decide what it holds. It comes last, since it acts on a set that is accepted. */
export const guardSources: Guard = async ({ object, before, dryRun }, state) => {
  if (!isA(ResourceSets, object)) return undefined;
  if (!dryRun && namesNewSource(object, before)) await state.sourceProtection.extendTo(object);
  return { warnings: tenantKeysIn(object).map(chosenByTenants) };
};

function namesNewSource(set: ResourceSet, before: KubeObject | undefined): boolean {
  const known = before && isA(ResourceSets, before) ? sourcesOf(before).map(({ id }) => id) : [];
  return sourcesOf(set).some(({ id }) => !known.includes(id));
}

function tenantKeysIn({ spec }: ResourceSet): string[] {
  const { matchLabels = {}, matchExpressions = [] } = spec.clusters?.selector ?? {};
  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  return keys.filter((key) => key.startsWith(PROPAGATED_PREFIX));
}

function chosenByTenants(key: string): string {
  return `spec.clusters.selector: tenants choose the label ${key} of their own clusters, so any of them can get this set or avoid it.`;
}
