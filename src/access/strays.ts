import { type AccessRequest, REQUEST_UID } from '../api/access-request.ts';
import { Secrets } from '../api/core.ts';
import { type Kind, type KubeObject, keyOf, type Metadata, refOf } from '../api/meta.ts';
import { RBAC_KINDS } from '../api/rbac.ts';
import { type Found, found } from '../apply/owned.ts';
import type { KubeClient } from '../kube/client.ts';
import { isMadeFor, MADE_FOR, MADE_IN, markOf } from './model/rbac.ts';

/** Where `berth join --request` stores bootstrap tokens, which carry their request's uid. */
const BOOTSTRAP_TOKENS = {
  namespace: 'kube-system',
  fieldSelector: 'type=bootstrap.kubernetes.io/token',
  labelSelector: REQUEST_UID,
};

/** Makes a bootstrap token end with the ClusterRequest through which `access` reached the cluster, if there is one. */
export function bootstrapMarksOf({ metadata, spec }: AccessRequest): Partial<Metadata> {
  const uid = metadata.labels?.[REQUEST_UID];
  return uid && spec.clusterRef
    ? { labels: { [REQUEST_UID]: uid }, annotations: { [MADE_IN]: keyOf(spec.clusterRef) } }
    : {};
}

/** The accounts, roles, bindings and bootstrap tokens that Berth has made through this Cluster. */
export async function credentialsIn(client: KubeClient, clusterKey: string): Promise<Found[]> {
  const list = async (kind: Kind, scope: object): Promise<Found[]> =>
    found(kind, (await client.list({ ...kind, metadataOnly: true }, scope)).items);
  const lists = [...RBAC_KINDS.map((kind) => list(kind, { labelSelector: MADE_FOR })), list(Secrets, BOOTSTRAP_TOKENS)];
  // Another landscape may serve the same API server, for example as its platform cluster.
  return (await Promise.all(lists))
    .flat()
    .filter(({ object }) => (object.metadata.annotations?.[MADE_IN] ?? clusterKey) === clusterKey);
}

/** What can still stand behind a credential. */
export interface Owners {
  accessRequest(key: string): AccessRequest | undefined;
  hasRequest(uid: string): boolean;
  hasNamespace(name: string): boolean;
}

/** Whether Berth made it for a request that is not there any more, as after a forced removal or a restore of etcd. */
export function isStray(object: KubeObject, owners: Owners): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  if (object.kind === Secrets.kind) return !owners.hasRequest(labels[REQUEST_UID] ?? '');
  const key = annotations[MADE_FOR];
  // The two marks agree on all that Berth makes, and need not on an object that merely took over its labels.
  if (key === undefined || labels[MADE_FOR] !== markOf({ metadata: refOf(key) })) return false;
  // Without the Cluster's name on it, it may be another landscape's.
  if (!annotations[MADE_IN] && !owners.hasNamespace(refOf(key).namespace ?? '')) return false;
  const access = owners.accessRequest(key);
  return !access || !isMadeFor(object, access);
}
