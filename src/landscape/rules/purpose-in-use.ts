import { isDeletionConfirmed } from '../../api/deletion.ts';
import { isA } from '../../api/meta.ts';
import { Purposes } from '../../api/purpose.ts';
import { counted, listed } from '../phrases.ts';
import { onPurpose } from './on-purpose.ts';
import type { Rule, Violation } from './rule.ts';

/** A Purpose is not deleted while requests use it. */
export const purposeInUse: Rule = {
  removal(object, { landscape }): Violation[] {
    if (!isA(Purposes, object) || isDeletionConfirmed(object)) return [];
    const { name } = object.metadata;
    const users = [...landscape.requests.values()]
      .filter((request) => request.purpose === name && !request.terminating)
      .map((request) => request.key);
    if (users.length === 0) return [];
    return [
      {
        rule: 'purpose-in-use',
        message: `Purpose ${name} is used by ${counted(users.length, 'ClusterRequest')} (${listed(users)})`,
        advice: `Delete them first: "kubectl get clusterrequests -A --field-selector spec.purpose=${name}" lists them. ${onPurpose(Purposes, object)}`,
      },
    ];
  },
};
