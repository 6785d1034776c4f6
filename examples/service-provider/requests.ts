import { KubeConfig, type V1OwnerReference, type V1PolicyRule, type V1Secret } from '@kubernetes/client-node';
import { Cluster, type Named } from './cluster.ts';

const apiVersion = 'clusters.openmcp.cloud/v1alpha1';

/** Who this provider is, as Berth told it. */
export interface Provider {
  object: Named;
  /** Where it runs, and files its requests. */
  namespace: string;
  platform: Cluster;
}

export interface Need {
  /** Of both requests, after the provider's name. */
  name: string;
  purpose: string;
  requirements?: object;
  permissions: { namespace?: string; rules: V1PolicyRule[] }[];
  ownerReferences?: V1OwnerReference[];
}

interface AccessRequest extends Named {
  spec: { clusterRef?: { name: string } };
  status?: { phase?: string; secretRef?: { name: string } };
}

/** Asks for a cluster, and for access to it. A provider never creates a Cluster itself. */
export async function request(provider: Provider, need: Need): Promise<void> {
  const { purpose, requirements, permissions, ownerReferences } = need;
  const ref = refOf(provider, need.name);
  const metadata = { ...ref, ownerReferences, labels: { 'openmcp.cloud/managed-by': provider.object.metadata.name } };
  for (const object of [
    { apiVersion, kind: 'ClusterRequest', metadata, spec: { purpose, requirements } },
    { apiVersion, kind: 'AccessRequest', metadata, spec: { requestRef: ref, token: { permissions } } },
  ]) {
    if (!(await provider.platform.get(object))) await provider.platform.objects.create(object);
  }
}

/** Undefined until access is granted. Tokens are renewed, so call it again rather than keep its result. */
export async function connect(
  provider: Provider,
  name: string,
): Promise<{ name?: string; cluster: Cluster } | undefined> {
  const { platform, namespace } = provider;
  const access = await platform.get<AccessRequest>({
    apiVersion,
    kind: 'AccessRequest',
    metadata: refOf(provider, name),
  });
  if (access?.status?.phase !== 'Granted' || !access.status.secretRef) return undefined;

  const metadata = { namespace, name: access.status.secretRef.name };
  const secret = await platform.get<V1Secret & Named>({ apiVersion: 'v1', kind: 'Secret', metadata });
  if (!secret?.data?.kubeconfig) return undefined;
  const config = new KubeConfig();
  config.loadFromString(Buffer.from(secret.data.kubeconfig, 'base64').toString());
  return { name: access.spec.clusterRef?.name, cluster: new Cluster(config) };
}

/** Says whether both requests are gone. Access goes first, while its cluster is still there. */
export async function release(provider: Provider, name: string): Promise<boolean> {
  const remove = (kind: string): Promise<boolean> =>
    provider.platform.remove({ apiVersion, kind, metadata: refOf(provider, name) });
  return (await remove('AccessRequest')) && (await remove('ClusterRequest'));
}

/** A need for the onboarding cluster. Its requests go when the provider is uninstalled. */
export function onboardingNeed({ object }: Provider, name: string, rules: V1PolicyRule[]): Need {
  const owner = {
    apiVersion: object.apiVersion,
    kind: object.kind,
    name: object.metadata.name,
    uid: object.metadata.uid ?? '',
  };
  return { name, purpose: 'onboarding', permissions: [{ rules }], ownerReferences: [owner] };
}

function refOf({ object, namespace }: Provider, name: string): { name: string; namespace: string } {
  return { name: `${object.metadata.name}--${name}`, namespace };
}
