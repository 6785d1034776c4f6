import { type AccessRequest, AccessRequests, CLUSTER_UID, REQUEST_UID } from '../../api/access-request.ts';
import { type Cluster, Clusters } from '../../api/cluster.ts';
import { ClusterProviders } from '../../api/cluster-provider.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { Annotation, BERTH_PREFIX, CLAIM_PREFIX, Finalizer, Label } from '../../api/keys.ts';
import { isA, isTerminating, type KubeObject } from '../../api/meta.ts';
import { isProvider } from '../../api/providers.ts';
import { clusterInfo } from '../cluster-info.ts';
import type { View } from '../view.ts';

/** An update may change these, but not drop them. */
const KEPT_LABELS = [
  Label.deleteWithoutRequests,
  Label.provider,
  Label.profile,
  Label.kubernetesVersion,
  REQUEST_UID,
  CLUSTER_UID,
];

/** Grants rest on these, so once set they are put back even when an update changes them. */
const SEALED_ANNOTATIONS = [Annotation.answer, Annotation.reservedFor];

/**
 * Puts back what an update dropped only because its author does not know it: `kubectl replace` sends the file
 * alone, and a Go client the fields of its own types.
 */
export function restore<T extends KubeObject>(before: T, given: T, view: View): T {
  const after = structuredClone(withoutOwnerLabels(given));
  restoreMetadata(before, after);
  if (isA(Clusters, before) && isA(Clusters, after)) restoreCluster(before, after, view);
  if (isA(ClusterRequests, before) && isA(ClusterRequests, after)) {
    fillIn(after.spec, before.spec, ['clusterRef', 'requirements', 'tenantNamespace']);
  }
  if (isA(ClusterProviders, before) && isA(ClusterProviders, after)) {
    fillIn(after.spec, before.spec, after.spec.image ? ['class'] : ['class', 'builtIn']);
    if (after.spec.builtIn === 'hosted') fillIn(after.spec, before.spec, ['hosted']);
  }
  if (isA(AccessRequests, before) && isA(AccessRequests, after)) restoreAccess(before, after);
  if (isProvider(before) && isProvider(after)) fillIn(after.spec, before.spec, ['resources', 'roles']);
  return after;
}

/** Only Berth says what an AccessRequest belongs to. A copy of an old one is a new request, with its own author. */
export function withoutOwnerLabels<T extends KubeObject>(object: T): T {
  const { [REQUEST_UID]: request, [CLUSTER_UID]: cluster, ...labels } = object.metadata.labels ?? {};
  if (!isA(AccessRequests, object) || (request === undefined && cluster === undefined)) return object;
  return { ...object, metadata: { ...object.metadata, labels } };
}

function restoreMetadata(before: KubeObject, { metadata }: KubeObject): void {
  const { labels, annotations, finalizers = [] } = before.metadata;
  for (const key of KEPT_LABELS) {
    const value = labels?.[key];
    if (value !== undefined) metadata.labels = { [key]: value, ...metadata.labels };
  }

  delete metadata.annotations?.[Annotation.answer];
  for (const key of SEALED_ANNOTATIONS) {
    const value = annotations?.[key];
    if (value !== undefined) metadata.annotations = { ...metadata.annotations, [key]: value };
  }

  // During a deletion, removing a finalizer is the administrator's way out.
  if (isTerminating(before)) return;
  const kept = new Set(metadata.finalizers);
  const dropped = finalizers.filter((finalizer) => isBerths(finalizer) && !kept.has(finalizer));
  if (dropped.length > 0) metadata.finalizers = [...(metadata.finalizers ?? []), ...dropped];
}

function isBerths(finalizer: string): boolean {
  return finalizer === Finalizer.request || finalizer.startsWith(CLAIM_PREFIX) || finalizer.startsWith(BERTH_PREFIX);
}

function restoreCluster(before: Cluster, { spec }: Cluster, view: View): void {
  fillIn(spec, before.spec, ['class', 'profile', 'capacity', 'unschedulable', 'networking']);

  const used = view.claimsOn(clusterInfo(before)).purposes;
  const dropped = (before.spec.purposes ?? []).filter(
    (purpose) => used.has(purpose) && !spec.purposes?.includes(purpose),
  );
  if (dropped.length > 0) spec.purposes = [...(spec.purposes ?? []), ...dropped];

  // Putting the other spelling back must not bring back a purpose that the update removed.
  if ([before.spec.purpose ?? []].flat().every((purpose) => spec.purposes?.includes(purpose))) {
    fillIn(spec, before.spec, ['purpose']);
  }
}

function restoreAccess({ spec: old }: AccessRequest, { spec }: AccessRequest): void {
  fillIn(spec, old, ['clusterRef', 'requestRef']);
  // Another issuer must not inherit the CA. No Go client knows the field, so "" is the author's way to clear it.
  if (old.oidc?.certificateAuthority && spec.oidc?.issuer === old.oidc.issuer) {
    spec.oidc.certificateAuthority ??= old.oidc.certificateAuthority;
  }
}

/** Go writes an absent string as "". */
function fillIn<Spec extends object>(spec: Spec, old: Spec, fields: (keyof Spec)[]): void {
  for (const field of fields) {
    if ((spec[field] === undefined || spec[field] === '') && old[field] !== undefined) spec[field] = old[field];
  }
}
