import type { V1ValidatingAdmissionPolicy } from '@kubernetes/client-node';
import { CustomResourceDefinitions } from '../api/core.ts';
import { Label } from '../api/keys.ts';
import { isA, type Kind, type KubeObject, type Wire } from '../api/meta.ts';
import { Purposes, takesControlPlanes } from '../api/purpose.ts';
import { keepingFields } from '../apply/crds.ts';
import { readShipped } from '../documents/shipped.ts';
import type { Context } from '../runtime/context.ts';
import type { Controller } from '../runtime/controller.ts';
import { controller } from '../runtime/controller.ts';
import { atStart, on, onChangeOf } from '../runtime/watch.ts';
import type { State } from '../state/state.ts';

const admission = { apiVersion: 'admissionregistration.k8s.io/v1', namespaced: false, metadataOnly: true };
const AdmissionPolicies: Kind<Wire<V1ValidatingAdmissionPolicy>> = {
  ...admission,
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
};
const KINDS: Kind[] = [
  AdmissionPolicies,
  { ...admission, kind: 'ValidatingAdmissionPolicyBinding', plural: 'validatingadmissionpolicybindings' },
  { ...CustomResourceDefinitions, metadataOnly: true },
];

/** Keeps the CRDs and the admission policies on the onboarding cluster. */
export async function fixtureController(state: State): Promise<Controller> {
  const crds = await readShipped('manifests/crds', state.namespace);
  const shipped = [
    ...(await readShipped('manifests/onboarding', state.namespace)),
    ...(await readShipped('manifests/policies/crds.yaml', state.namespace)),
    ...crds.filter(({ metadata }) => metadata.labels?.[Label.crdCluster] === 'onboarding'),
  ];
  const fixtures = new Map<string, { kind: Kind; object: KubeObject; applied?: string }>();
  for (const kind of KINDS) {
    for (const object of shipped) if (isA(kind, object)) fixtures.set(idOf(object), { kind, object });
  }

  return controller('onboarding-fixtures', ({ client, cache }: Context, { signal }) => {
    async function reconcile(id: string): Promise<undefined> {
      const fixture = fixtures.get(id);
      if (!fixture) return;
      const wanted = withVariables(fixture.object, state);
      // Any change to a spec raises its generation, so metadata is enough to notice drift.
      const stamp = (live?: KubeObject): string =>
        JSON.stringify([live?.metadata.uid, live?.metadata.generation, wanted]);
      if (stamp(cache.of(fixture.kind).get(wanted.metadata.name)) === fixture.applied) return;
      const isCrd = isA(CustomResourceDefinitions, wanted);
      const body = isCrd ? keepingFields(wanted, await client.get(CustomResourceDefinitions, wanted.metadata)) : wanted;
      fixture.applied = stamp(await client.apply(fixture.kind, body, { signal }));
    }

    const all = (): string[] => [...fixtures.keys()];
    return {
      watches: [
        atStart(all()),
        ...KINDS.map((kind) => on(kind, ({ object }) => idOf(object))),
        on(Purposes, all, state.cache),
        onChangeOf(state.config, all),
      ],
      workers: fixtures.size,
      reconcile,
    };
  });
}

function idOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

/** The policy with this landscape's facts in it. JSON's strings and lists are CEL's too. */
function withVariables(object: KubeObject, { landscape, config }: State): KubeObject {
  if (!isA(AdmissionPolicies, object)) return object;
  const offered = [...landscape.purposes.values()].filter(takesControlPlanes).map(({ metadata }) => metadata.name);
  const facts: Record<string, unknown> = {
    offered: offered.sort(),
    defaultPurpose: config.current.managedControlPlane.mcpClusterPurpose,
  };
  const policy = structuredClone(object);
  for (const variable of policy.spec?.variables ?? []) {
    if (variable.name in facts) variable.expression = JSON.stringify(facts[variable.name]);
  }
  return policy;
}
