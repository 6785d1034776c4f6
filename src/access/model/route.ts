import { isDeepStrictEqual } from 'node:util';
import { type AccessRequest, isOwnClusterOnly } from '../../api/access-request.ts';
import type { ClusterProfile } from '../../api/cluster-profile.ts';
import { parseDuration } from '../../api/duration.ts';
import { Label } from '../../api/keys.ts';
import { keyOf } from '../../api/meta.ts';
import { isExclusive, LANDSCAPE_PURPOSES } from '../../api/purpose.ts';
import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import type { Landscape } from '../../landscape/landscape.ts';
import { cut } from '../../landscape/names.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import { lossOf } from './ending.ts';

export type Route =
  | { outcome: 'routed'; cluster: ClusterInfo; labels: Record<string, string> }
  /** What is denied may be allowed again. What has ended never returns. */
  | { outcome: 'waiting' | 'denied' | 'ended'; reason: string; message: string };

/** Where an AccessRequest leads. Its own labels are never asked: its author can write them. */
export function routeOf(access: AccessRequest, landscape: Landscape): Route {
  const loss = lossOf(access, landscape);
  if (loss) return { outcome: 'ended', reason: 'OwnerDeleted', message: loss };

  const { clusterRef, requestRef } = access.spec;
  const request = requestOf(access, landscape);
  const granted = request?.granted && !request.terminating ? request.target : undefined;
  const key = clusterRef && (granted || !requestRef) ? keyOf(clusterRef) : granted;
  if (!key) {
    const named = `ClusterRequest ${requestRef ? keyOf(requestRef) : ''}`;
    if (!request) return waiting('RequestMissing', `${named} does not exist. Create it, or correct the name.`);
    return waiting('RequestNotGranted', `${named} ${request.terminating ? 'is being deleted' : 'is not granted yet'}.`);
  }

  const cluster = landscape.clusters.get(key);
  if (!cluster || cluster.planned) {
    return waiting('ClusterMissing', `Cluster ${key} does not exist. Name one that "berth status" lists.`);
  }
  if (isOwnClusterOnly(access) && !isOwn(cluster, access, request)) {
    const message = `access-allowed: Cluster ${key} is not the Exclusive cluster of a request in this namespace. Someone with the verb "access" on it must file a new AccessRequest.`;
    return { outcome: 'denied', reason: 'AccessNotAllowed', message };
  }
  const taken = namespaceOfNextTenant(access, cluster, landscape);
  if (taken) {
    const message = `access-allowed: namespace ${taken} in Cluster ${key} has gone to a tenant since this AccessRequest was filed. If it is meant for that tenant's data, file it again.`;
    return { outcome: 'denied', reason: 'NamespaceTaken', message };
  }
  if (cluster.terminating && !access.status?.phase) {
    return waiting('ClusterTerminating', `Cluster ${key} is being deleted.`);
  }

  const name = landscape.profileOf(cluster.object.spec);
  const profile = landscape.profiles.get(name ?? '');
  if (!profile) {
    const missing = name ? `ClusterProfile ${name} of Cluster ${key} does not exist` : `Cluster ${key} has no profile`;
    return waiting('ProfileMissing', `${missing}. Is its provider running?`);
  }
  return { outcome: 'routed', cluster, labels: routingLabels(profile) };
}

/** A provider looks only at the requests that have its labels. */
export function routingLabels({ metadata, spec }: ClusterProfile): Record<string, string> {
  return { [Label.provider]: cut(spec.providerRef.name, 63), [Label.profile]: cut(metadata.name, 63) };
}

export function requestOf({ spec }: AccessRequest, landscape: Landscape): RequestInfo | undefined {
  return spec.requestRef && landscape.requests.get(keyOf(spec.requestRef));
}

/**
 * For admission: it names a request in its own namespace that has an Exclusive cluster, or was promised one.
 * A promise can still be broken, which `routeOf` catches.
 */
export function namesOwnCluster(access: AccessRequest, landscape: Landscape): boolean {
  const { clusterRef } = access.spec;
  const request = requestOf(access, landscape);
  if (!request?.target || request.namespace !== access.metadata.namespace) return false;
  if (clusterRef && keyOf(clusterRef) !== request.target) return false;

  const cluster = landscape.clusters.get(request.target);
  if (cluster && isOwn(cluster, access, request)) return true;
  if (request.pinned || request.granted) return false;
  if (cluster) return canBeOwned(cluster) && cluster.claims.size === 0 && cluster.reservedFor === undefined;
  const purpose = landscape.purposes.get(request.purpose);
  return purpose !== undefined && isExclusive(purpose);
}

/** Go clients write a request back in their own spelling: `8h0m0s` for `8h`, and without its empty fields. */
export function asksTheSame(a: AccessRequest, b: AccessRequest): boolean {
  const terms = ({ spec }: AccessRequest): unknown => [spec.clusterRef, spec.requestRef, parseDuration(spec.ttl ?? '')];
  return isDeepStrictEqual(terms(a), terms(b)) && asksSameRights(a, b);
}

export function asksSameRights(a: AccessRequest, b: AccessRequest): boolean {
  const dropEmpty = (field: string, value: unknown): unknown => {
    const empty = value === false || (Array.isArray(value) && value.length === 0) || value === '';
    // An empty prefix means none, whereas an absent one means the default.
    return empty && !field.endsWith('Prefix') ? undefined : value;
  };
  const rights = ({ spec: { token, oidc } }: AccessRequest): unknown =>
    JSON.parse(JSON.stringify({ token, oidc }, dropEmpty));
  return isDeepStrictEqual(rights(a), rights(b));
}

function isOwn(cluster: ClusterInfo, { metadata, spec }: AccessRequest, request: RequestInfo | undefined): boolean {
  if (!spec.requestRef || spec.requestRef.namespace !== metadata.namespace || !canBeOwned(cluster)) return false;
  if (request && cluster.claims.has(request.uid)) return true;
  return cluster.reservedFor === keyOf(spec.requestRef);
}

/** The landscape's own clusters hold other tenants' objects, whatever their tenancy says. */
export function canBeOwned({ exclusive, claims, purposes }: ClusterInfo): boolean {
  return exclusive && claims.size <= 1 && !purposes.some((purpose) => LANDSCAPE_PURPOSES.includes(purpose));
}

/** The roles that it asks for, each with the namespace in which it is to hold, if any. */
export function rightsOf({ spec: { token, oidc } }: AccessRequest): { namespace?: string }[] {
  const bound = oidc?.roleBindings.flatMap(({ roleRefs }) => roleRefs) ?? [];
  return [...(token?.permissions ?? []), ...(token?.roleRefs ?? []), ...bound];
}

function namespaceOfNextTenant(access: AccessRequest, { key }: ClusterInfo, landscape: Landscape): string | undefined {
  const { namespaces } = landscape.usageOf(key);
  const named = rightsOf(access).flatMap(({ namespace }) => (namespace && namespaces.has(namespace) ? namespace : []));
  if (named.length === 0) return undefined;
  const { namespace: home, creationTimestamp: filedAt = '' } = access.metadata;
  const own = requestOf(access, landscape);
  const isNext = (request: RequestInfo): boolean =>
    request !== own &&
    request.granted &&
    request.namespace !== home &&
    (request.object.metadata.creationTimestamp ?? '') > filedAt;
  const taken = landscape
    .requestsNaming(key)
    .filter(isNext)
    .map(({ object }) => object.spec.tenantNamespace);
  return named.find((namespace) => taken.includes(namespace));
}

function waiting(reason: string, message: string): Route {
  return { outcome: 'waiting', reason, message };
}
