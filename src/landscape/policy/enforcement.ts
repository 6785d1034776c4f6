import type { KubeObject } from '../../api/meta.ts';
import { type Action, endOf, isFixed, type PolicyException } from '../../api/policy.ts';
import type { Catalog } from '../catalog.ts';
import { formatViolation, type Violation } from '../rules/rule.ts';

const STRICTEST_FIRST: readonly Action[] = ['Deny', 'Warn', 'Audit'];

/** What becomes of a violation. An exception admits it as Audit does: in silence, but on record. */
export function actionFor(violation: Violation, catalog: Catalog): Action | 'Excepted' {
  const { rule } = violation;
  if (catalog.policies.size === 0 || isFixed(rule)) return 'Deny';
  if (exceptionFor(violation, catalog)) return 'Excepted';
  if (violation.action) return violation.action;
  const set = [...catalog.policies.values()].flatMap(
    ({ spec }) => spec.rules?.filter(({ name }) => name === rule) ?? [],
  );
  return STRICTEST_FIRST.find((action) => set.some((entry) => entry.action === action)) ?? 'Deny';
}

/** The violations that no Policy lets pass. */
export function denials(violations: Violation[], catalog: Catalog): Violation[] {
  return violations.filter((violation) => actionFor(violation, catalog) === 'Deny');
}

export function warningsOf(violations: Violation[], catalog: Catalog): string[] {
  return [...new Set(violations.filter((violation) => actionFor(violation, catalog) === 'Warn').map(formatViolation))];
}

/** The exception that covers a violation at the catalog's `now`. */
export function exceptionFor(
  { rule, objects = [] }: Violation,
  { policies, now }: Catalog,
): PolicyException | undefined {
  if (isFixed(rule)) return undefined;
  for (const { spec } of policies.values()) {
    const found = spec.exceptions?.find((entry) => entry.rule === rule && covers(entry, objects) && now < endOf(entry));
    if (found) return found;
  }
  return undefined;
}

/** A violation about two objects is a placement's. */
function covers({ kind, namespace, name }: PolicyException, objects: KubeObject[]): boolean {
  return objects.some(
    ({ kind: own, metadata }) =>
      (kind === own || (kind === 'Placement' && objects.length > 1)) &&
      namespace === metadata.namespace &&
      (name ?? metadata.name) === metadata.name,
  );
}
