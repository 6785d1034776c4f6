import { AdmissionPolicies, type AdmissionPolicy } from '../../api/admission-policy.ts';
import { namespacedRef } from '../../api/definition.ts';
import { groupOf, headOf, keyOf } from '../../api/meta.ts';
import { type ResourceSet, ResourceSets } from '../../api/resource-set.ts';

/** The name of the policy, and of its binding. */
export const SOURCE_POLICY = 'berth-set-sources';

const SETS = `authorizer.group('${groupOf(ResourceSets)}').resource('${ResourceSets.plural}')`;

const VARIABLES = {
  // `request.name` is empty when a whole collection is deleted.
  name: 'object != null ? object.metadata.name : oldObject.metadata.name',
  source: "request.kind.kind + ' ' + request.namespace + '/' + variables.name",
  // Other controllers may keep their labels, annotations and finalizers on a source.
  keepsContent: `request.operation == 'UPDATE' && ${['?data', '?binaryData', 'metadata.?ownerReferences']
    .map((field) => `object.${field} == oldObject.${field}`)
    .join(' && ')}`,
  goesWithNamespace: "request.operation == 'DELETE' && has(namespaceObject.metadata.deletionTimestamp)",
  // Asked once for all sets, since a policy may ask the authorizer only a few times.
  passes: `variables.keepsContent || variables.goesWithNamespace || ${SETS}.check('update').allowed()`,
};

/** A set's sources, each as `Kind namespace/name`. A restore skips admission, so a reference may be malformed. */
export function sourcesOf({ spec }: ResourceSet): { id: string; namespace: string }[] {
  return (spec.from ?? []).flatMap(({ configMap, secret }) => {
    const { data: ref } = namespacedRef.safeParse(secret ?? configMap);
    return ref ? { id: `${secret ? 'Secret' : 'ConfigMap'} ${keyOf(ref)}`, namespace: ref.namespace } : [];
  });
}

/**
 * The policy that lets only those write a source who may update every set that names it. It goes by names, so it also
 * covers a source that does not exist yet. Undefined if no set has a source.
 */
export function sourcePolicy(sets: readonly ResourceSet[]): AdmissionPolicy | undefined {
  const namespaces = new Set(sets.flatMap(sourcesOf).map(({ namespace }) => namespace));
  if (namespaces.size === 0) return undefined;
  const validations = sets
    .filter((set) => sourcesOf(set).length > 0)
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .map(validationFor);
  const resources = ['configmaps', 'secrets'];
  return {
    ...headOf(AdmissionPolicies, { name: SOURCE_POLICY }),
    spec: {
      failurePolicy: 'Fail',
      matchConstraints: {
        namespaceSelector: {
          matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: [...namespaces].sort() }],
        },
        resourceRules: [
          { apiGroups: [''], apiVersions: ['v1'], resources, operations: ['CREATE', 'UPDATE', 'DELETE'] },
        ],
      },
      variables: Object.entries(VARIABLES).map(([name, expression]) => ({ name, expression })),
      validations,
    },
  };
}

/** JSON's strings and lists are CEL's too. */
function validationFor(set: ResourceSet): { expression: string; reason: string; messageExpression: string } {
  const { name } = set.metadata;
  const ids = JSON.stringify(sourcesOf(set).map(({ id }) => id));
  const advice = ` is a source of ResourceSet ${name}, and Berth writes what it holds to clusters as their administrator. Only those who may update that set can create, change or delete it. Ask an administrator of the landscape.`;
  return {
    expression: `!(variables.source in ${ids}) || variables.passes || ${SETS}.name(${JSON.stringify(name)}).check('update').allowed()`,
    reason: 'Forbidden',
    messageExpression: `'source-protected: ' + variables.source + ${JSON.stringify(advice)}`,
  };
}
