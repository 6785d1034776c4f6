import { z } from 'zod';

const NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const DOMAIN = '[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?';

export const qualifiedName = z
  .string()
  .regex(
    new RegExp(`^(${DOMAIN}/)?${NAME}$`),
    'must be up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as example.com/',
  );

export const labelValue = z
  .string()
  .regex(
    new RegExp(`^(${NAME})?$`),
    'must be up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end',
  );

export const labels = z.record(qualifiedName, labelValue);

/** Kubernetes takes this much for all annotations of an object. */
export const annotationValue = z.string().max(262_144);

const expression = z
  .object({
    key: qualifiedName.describe('The label.'),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How the label relates to the values.'),
    values: z.array(labelValue).max(1000).optional().describe('Required by In and NotIn; empty otherwise.'),
  })
  .superRefine(({ operator, values = [] }, context) => {
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (takesValues === values.length > 0) return;
    const message = takesValues ? `${operator} needs at least one value` : `${operator} takes no values`;
    context.addIssue({ code: 'custom', path: ['values'], message });
  });

export const labelSelector = z.object({
  matchLabels: labels.optional().describe('Labels that must all be present with these values.'),
  matchExpressions: z.array(expression).max(100).optional().describe('Conditions on labels that must all hold.'),
});
export type LabelSelector = z.output<typeof labelSelector>;

/** An absent or empty selector matches everything. */
export function matches(selector: LabelSelector | undefined, present: Record<string, string> = {}): boolean {
  if (!selector) return true;
  for (const key in selector.matchLabels) {
    if (present[key] !== selector.matchLabels[key]) return false;
  }
  return (selector.matchExpressions ?? []).every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(present, key) ? present[key] : undefined;
    if (operator === 'Exists') return value !== undefined;
    if (operator === 'DoesNotExist') return value === undefined;
    return (value !== undefined && values.includes(value)) === (operator === 'In');
  });
}

export function selectsAll(selector: LabelSelector | undefined): boolean {
  return formatSelector(selector) === '';
}

/** As `kubectl get -l` spells it. */
export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string {
  const terms = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...terms].join(',');
}
