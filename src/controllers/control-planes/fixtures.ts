import type { V1ValidatingAdmissionPolicy } from '@kubernetes/client-node';
import { CustomResourceDefinitions } from '../../api/core.ts';
import { Label } from '../../api/keys.ts';
import { isA, type Kind, type KubeObject, type Wire } from '../../api/meta.ts';
import { Purposes, takesControlPlanes } from '../../api/purpose.ts';
import { readShipped } from '../../documents/shipped.ts';
import { WorkQueue } from '../../runtime/queue.ts';
import type { State } from '../../state/state.ts';
import type { Onboarding } from './context.ts';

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

/** Keeps the CRDs and the admission policy on the onboarding cluster. Resolves once that cluster has answered. */
export async function keepFixtures(
  state: State,
  { client, cache }: Pick<Onboarding, 'client' | 'cache'>,
  signal: AbortSignal,
): Promise<{ done: Promise<void> }> {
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

  async function reconcile(id: string): Promise<undefined> {
    const fixture = fixtures.get(id);
    if (!fixture) return;
    const wanted = withVariables(fixture.object, state);
    // Any change to a spec raises its generation, so metadata is enough to notice drift.
    const stamp = (live?: KubeObject): string =>
      JSON.stringify([live?.metadata.uid, live?.metadata.generation, wanted]);
    if (stamp(cache.of(fixture.kind).get(wanted.metadata.name)) === fixture.applied) return;
    fixture.applied = stamp(await client.apply(fixture.kind, wanted, { signal }));
  }

  const queue = new WorkQueue({ name: 'onboarding-fixtures', log: state.log, workers: fixtures.size, reconcile });
  const wakeAll = (): void => {
    for (const id of fixtures.keys()) queue.add(id);
  };
  await cache.filled(...KINDS);
  for (const kind of KINDS) cache.watch(kind, signal, ({ object }) => queue.add(idOf(object)));
  state.cache.watch(Purposes, signal, wakeAll);
  state.config.onChange(signal, wakeAll);
  wakeAll();
  return { done: queue.run(signal) };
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
