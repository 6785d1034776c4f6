import { isDeepStrictEqual } from 'node:util';
import type { Guard, Hook, Objections } from '../admission/hook.ts';
import { isA } from '../api/meta.ts';
import { endOf, Policies, type Policy } from '../api/policy.ts';
import { didYouMean } from '../landscape/phrases.ts';
import { policyProblems } from '../landscape/policies/own-rules.ts';
import { RULE_IDS } from '../landscape/rules/rules.ts';

/** Compiles a Policy's expressions, and points out exceptions that can have no effect. */
const guardPolicy: Guard = async ({ object, before }, { landscape }): Promise<Objections | undefined> => {
  if (!isA(Policies, object)) return undefined;
  if (before && isA(Policies, before) && isDeepStrictEqual(before.spec, object.spec)) return undefined;

  const policies: Policy[] = [...landscape.policies.values(), object];
  const known: string[] = [...RULE_IDS, ...policies.flatMap(({ spec }) => spec.rules?.map(({ name }) => name) ?? [])];
  // Only warnings: the rule may be in a Policy that comes later, and a file with an old exception must still apply.
  const warnings = (object.spec.exceptions ?? []).flatMap((exception, index) => {
    const at = `spec.exceptions[${index}]`;
    if (!known.includes(exception.rule))
      return `${at}: there is no rule "${exception.rule}". ${didYouMean(exception.rule, known)}Correct it, unless a later Policy brings that rule.`;
    return endOf(exception) <= landscape.now
      ? `${at} ended on ${exception.until}, and has no effect. Remove it, or extend it.`
      : [];
  });
  return { problems: policyProblems(object), warnings };
};

export const policyHook: Hook = { guards: [guardPolicy] };
