import { z } from 'zod';
import type { Definition, Resource } from './definition.ts';

export const RULE_IDS = [
  'class-has-provider',
  'class-unique',
  'provider-in-use',
  'class-allowed',
  'known-purpose',
  'purpose-sharing',
  'purpose-limit',
  'purpose-in-use',
  'namespace-allowed',
  'request-fits',
  'tenancy',
  'capacity',
  'cluster-in-use',
  'immutable',
  'access-allowed',
] as const;
export type RuleId = (typeof RULE_IDS)[number];

/** Rules that grants and credentials rest on. No Policy lowers them. */
export const FIXED_RULES: readonly RuleId[] = ['tenancy', 'capacity', 'immutable', 'access-allowed'];

const action = z.enum(['Deny', 'Warn', 'Audit']);
export type Action = z.output<typeof action>;

const rule = z
  .object({
    name: z.enum(RULE_IDS).describe('The id of a built-in rule.'),
    action: action.default('Deny').describe('Deny refuses, Warn admits with a warning, Audit admits in silence.'),
  })
  .refine(({ name, action }) => action === 'Deny' || !FIXED_RULES.includes(name), {
    path: ['action'],
    error: `must be Deny: ${FIXED_RULES.join(', ')} cannot be lowered`,
  });

const spec = z.object({
  rules: z
    .array(rule)
    .max(100)
    .optional()
    .describe('How each rule is enforced. Where Policies differ, the strictest wins.'),
});

export type Policy = Resource<typeof spec>;

export const Policies: Definition<Policy> = {
  apiVersion: 'landscape.openmcp.cloud/v1alpha1',
  kind: 'Policy',
  plural: 'policies',
  namespaced: false,
  description: "How the landscape's rules are enforced.",
  columns: [],
  spec: spec.prefault({}),
};
