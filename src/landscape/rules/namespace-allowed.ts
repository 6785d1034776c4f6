import { Namespaces } from '../../api/core.ts';
import { LANDSCAPE_PURPOSES } from '../../api/purpose.ts';
import { formatSelector, matches, selectsAll } from '../../api/selector.ts';
import { judgedAs } from '../policies/customer.ts';
import type { Rule, Violation } from './rule.ts';

/** The request's namespace may ask for the purpose. */
export const namespaceAllowed: Rule = {
  request({ key, namespace, purpose }, { landscape }): Violation[] {
    const selector = landscape.purposes.get(purpose)?.spec.namespaceSelector;
    if (selectsAll(selector)) return [];
    // Unknown labels are not no labels: NotIn and DoesNotExist would let such a namespace through.
    const known = landscape.namespaces.get(namespace);
    // A customer's namespace may have any name, also that of Berth's, to which the landscape's own purposes are open.
    const judged = known && !LANDSCAPE_PURPOSES.includes(purpose) ? judgedAs(known) : known;
    if (judged && matches(selector, judged.metadata.labels)) return [];
    return [
      {
        rule: 'namespace-allowed',
        message: `ClusterRequest ${key} asks for purpose "${purpose}", which is open only to namespaces that match ${formatSelector(selector)}`,
        advice: `Ask from such a namespace, or have an administrator label ${judged?.metadata.name ?? namespace} or widen spec.namespaceSelector of Purpose ${purpose}.`,
        doubt: { kind: Namespaces, ref: { name: namespace } },
      },
    ];
  },
};
