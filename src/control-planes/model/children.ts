import { type AccessRequest, AccessRequests } from '../../api/access-request.ts';
import { type ClusterRequest, ClusterRequests } from '../../api/cluster-request.ts';
import { type ControlPlane, PlaneLabel } from '../../api/control-plane.ts';
import { type Namespace, type Secret, Secrets } from '../../api/core.ts';
import { PROPAGATED_PREFIX } from '../../api/keys.ts';
import { headOf, type KubeObject, keyOf, type NamespacedName, type ObjectRef } from '../../api/meta.ts';
import type { OperatorConfig } from '../../api/operator-config.ts';
import { matches } from '../../api/selector.ts';
import { cut, h8, uuid } from '../../landscape/names.ts';

// What a ControlPlane causes. Names and labels are openMCP's: service providers compute the same ones.

export type PlaneConfig = OperatorConfig['managedControlPlane'];
/** What is left to know of a ControlPlane that is gone. */
export type Named = Pick<ControlPlane, 'metadata'>;
type Labels = Record<string, string>;

export const MANAGED = { [PlaneLabel.managedBy]: 'ManagedControlPlane' };
const DEFAULT_ISSUER = 'openmcp';

export function platformNamespace({ namespace = '', name }: ObjectRef): string {
  return `mcp--${uuid(namespace, name)}`;
}

export function requestRef({ metadata }: ControlPlane): NamespacedName {
  return { namespace: platformNamespace(metadata), name: metadata.name };
}

export function ownerLabels({ metadata: { namespace = '', name } }: Named): Labels {
  return { ...MANAGED, [PlaneLabel.name]: name, [PlaneLabel.namespace]: namespace };
}

/** Who else has filed this request, such as mcp-operator for a ManagedControlPlane of the same name. */
export function otherManager(request: ClusterRequest | undefined): string | undefined {
  const manager = request?.metadata.labels?.[PlaneLabel.managedBy];
  return manager === MANAGED[PlaneLabel.managedBy] ? undefined : manager;
}

/** `home` is the ControlPlane's namespace on the onboarding cluster. */
function projectFacts(home: Namespace | undefined): { project?: string; workspace?: string } {
  const labels = home?.metadata.labels;
  return { project: labels?.['core.openmcp.cloud/project'], workspace: labels?.['core.openmcp.cloud/workspace'] };
}

export function clusterRequestOf(
  plane: ControlPlane,
  home: Namespace | undefined,
  config: PlaneConfig,
): ClusterRequest {
  const { name, namespace, labels: given } = plane.metadata;
  const facts = { 'cp-name': name, 'cp-namespace': namespace, ...projectFacts(home) };
  const labels = ownerLabels(plane);
  for (const [fact, value] of Object.entries(facts)) if (value !== undefined) labels[PROPAGATED_PREFIX + fact] = value;
  return {
    ...headOf(ClusterRequests, { ...requestRef(plane), labels }),
    spec: { purpose: given?.[PlaneLabel.purpose] || config.mcpClusterPurpose, waitForClusterDeletion: true },
  };
}

/** By key: `token_<name>` or `oidc_<name>`. */
export function accessRequestsOf(plane: ControlPlane, config: PlaneConfig): Map<string, AccessRequest> {
  const { tokens = [], oidc } = plane.spec.iam;
  const ref = requestRef(plane);
  const wanted = new Map<string, AccessRequest>();
  const add = (sort: 'token' | 'oidc', name: string, rights: AccessRequest['spec']): void => {
    const key = `${sort}_${name}`;
    const labels = { ...ownerLabels(plane), [PlaneLabel[sort]]: name };
    const head = headOf(AccessRequests, { namespace: ref.namespace, name: h8(ref.name, key), labels });
    wanted.set(key, { ...head, spec: { requestRef: ref, ...rights } });
  };

  for (const { name, ...token } of tokens) add('token', name, { token });
  const roleBindings = oidc?.defaultProvider?.roleBindings;
  if (config.defaultOIDCProvider && roleBindings?.length) {
    add('oidc', DEFAULT_ISSUER, { oidc: { ...config.defaultOIDCProvider, name: DEFAULT_ISSUER, roleBindings } });
  }
  for (const provider of oidc?.extraProviders ?? []) add('oidc', provider.name, { oidc: provider });
  return wanted;
}

/** The key of one of this ControlPlane's AccessRequests or Secrets. Undefined for anybody else's. */
export function accessKeyOf(object: KubeObject, plane: Named): string | undefined {
  if (!matches({ matchLabels: ownerLabels(plane) }, object.metadata.labels)) return undefined;
  const { [PlaneLabel.token]: token, [PlaneLabel.oidc]: oidc } = object.metadata.labels ?? {};
  return token ? `token_${token}` : oidc && `oidc_${oidc}`;
}

export function secretName(plane: ControlPlane, key: string): string {
  return `${cut(`${key.replaceAll('_', '-')}.${plane.metadata.name}`, 52)}.kubeconfig`;
}

/** The customer's copy of the Secret that a provider wrote for `access`. */
export function copyOf(source: Secret, access: AccessRequest, key: string, plane: ControlPlane): Secret {
  const { name, namespace, uid = '' } = plane.metadata;
  const owner = {
    apiVersion: plane.apiVersion,
    kind: plane.kind,
    name,
    uid,
    controller: true,
    blockOwnerDeletion: true,
  };
  const metadata = {
    namespace,
    name: secretName(plane, key),
    labels: access.metadata.labels,
    ownerReferences: [owner],
  };
  return { ...headOf(Secrets, metadata), data: source.data };
}

/** An AccessRequest's cluster is set once, but a request that was filed again may have been given another. */
export function reachesAnother({ spec }: AccessRequest, { status }: ClusterRequest): boolean {
  return Boolean(spec.clusterRef && status?.cluster && keyOf(spec.clusterRef) !== keyOf(status.cluster));
}
