import type { KubeObject } from '../../api/meta.ts';
import { SYNC_NAME, SyncLabel } from '../../api/resource-sync.ts';
import type { RenderedSet } from './render.ts';

/** No ResourceSet can have a name with a capital. */
export const GUARD_SET = 'Guard';

/** For a cluster without a Required set. */
export const NO_GUARD: RenderedSet = {
  name: GUARD_SET,
  target: 'UserCluster',
  objects: [],
  uninstall: true,
  quiet: true,
};

const apiVersion = 'admissionregistration.k8s.io/v1';
const name = 'berth-required-objects';

const CONTROL_PLANE_USERS = ['system:apiserver', 'system:kube-controller-manager', 'system:kube-scheduler'];
/** The garbage collector and the other built-in controllers have their accounts in kube-system. */
const CONTROL_PLANE_GROUPS = ['system:serviceaccounts:kube-system', 'system:nodes'];

/** The policy that refuses to delete Required objects, as one more set. `berth` is Berth's user name in the cluster. */
export function guardSet(berth: string): RenderedSet {
  const policy = {
    // A fault in the guard must never be what blocks a deletion.
    failurePolicy: 'Ignore',
    matchConstraints: {
      objectSelector: { matchExpressions: [{ key: SyncLabel.required, operator: 'Exists' }] },
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['DELETE'] }],
    },
    matchConditions: [
      {
        name: 'not-berth-or-the-control-plane',
        expression: `!(request.userInfo.username in ${JSON.stringify([berth, ...CONTROL_PLANE_USERS])}) && !request.userInfo.groups.exists(group, group in ${JSON.stringify(CONTROL_PLANE_GROUPS)})`,
      },
      {
        name: 'not-a-copy-of-the-label',
        expression: `oldObject.metadata.managedFields.exists(fields, fields.manager == '${SYNC_NAME}')`,
      },
      ...whileBerthHasAccess(berth),
    ],
    validations: [
      {
        expression: 'has(oldObject.metadata.deletionTimestamp)',
        reason: 'Forbidden',
        messageExpression: `'this object belongs to the Required ResourceSet ' + oldObject.metadata.labels['${SyncLabel.required}'] + ', and Berth would put it back. Ask the administrator of the landscape to change the set.'`,
      },
    ],
  };
  const binding = { policyName: name, validationActions: ['Deny'] };
  const objects: (KubeObject & { spec: object })[] = [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec: policy },
    { apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata: { name }, spec: binding },
  ];
  return {
    name: GUARD_SET,
    target: 'UserCluster',
    adopt: true,
    quiet: true,
    objects: objects.map((object) => ({ object })),
  };
}

/** Once its access is revoked, Berth would put nothing back, and could not even take the guard away. */
function whileBerthHasAccess(berth: string): { name: string; expression: string }[] {
  const [, namespace, account] = /^system:serviceaccount:([a-z0-9-]+):([a-z0-9.-]+)$/.exec(berth) ?? [];
  if (!account) return [];
  const expression = `authorizer.serviceAccount('${namespace}', '${account}').group(request.resource.group).resource(request.resource.resource).check('patch').allowed()`;
  return [{ name: 'berth-has-access', expression }];
}
