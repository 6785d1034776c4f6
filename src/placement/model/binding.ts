import { isDeepStrictEqual } from 'node:util';
import { Unrevoked } from '../../access/model/unrevoked.ts';
import type { AccessRequest } from '../../api/access-request.ts';
import type { Cluster } from '../../api/cluster.ts';
import { Annotation, CLAIM_PREFIX, Finalizer, Label, PROPAGATED_PREFIX } from '../../api/keys.ts';
import { hasFinalizer } from '../../api/meta.ts';
import { TENANT_FINALIZER } from '../../api/resource-sync.ts';
import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import type { Landscape } from '../../landscape/landscape.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import { admitWaiting, type Blocked } from './admit-waiting.ts';
import { isGivenUp } from './in-use.ts';
import { clusterMissing } from './place.ts';

/** The next step for one cluster. Its write comes first; the rest follows only if that write succeeds. */
export interface Binding {
  /** The last request is leaving. Delete this Cluster, then plan again: the claim is released after it. */
  remove?: Cluster;
  /** The Cluster with its new claims and purposes: to create if it has no resourceVersion, else to replace. */
  write?: Cluster;
  grant: RequestInfo[];
  /** Requests that cannot be bound here. An answer is withdrawn; a pin or a grant waits. */
  blocked: Blocked[];
  /** Terminating requests that nothing holds any more. */
  letGo: RequestInfo[];
  /** Terminating requests that keep their claims until these AccessRequests are revoked. */
  revoking?: { request: RequestInfo; access: AccessRequest[] }[];
  /** Requests that fit, but wait until an earlier request's access is revoked. */
  deferred?: RequestInfo[];
  /** The write sweeps the claim of a tenant who may still have data here, so the Cluster no longer goes with its last request. */
  preserved?: boolean;
}

/**
 * `sweep` holds the uids of claims that a live read has shown to be void. `access` holds the AccessRequests that name
 * the cluster, or a request that is leaving it.
 */
export function planBinding(
  landscape: Landscape,
  key: string,
  sweep: ReadonlySet<string>,
  access: readonly AccessRequest[] = [],
): Binding {
  const naming = landscape
    .requestsNaming(key)
    .filter(({ object }) => hasFinalizer(object, Finalizer.request) && landscape.schedules(object));
  const staying = naming.filter((request) => !request.terminating);
  const cluster = landscape.clusters.get(key);
  const letGo = naming.filter((request) => request.terminating && mayGo(request, cluster, landscape));
  if (!cluster) {
    return { grant: [], blocked: staying.map((request) => ({ request, reason: clusterMissing(request, key) })), letGo };
  }

  // A cluster that is being deleted goes to nobody else, and takes its access along.
  const unrevoked = new Unrevoked(cluster.terminating ? [] : access, landscape);
  const claims = new Set([...cluster.claims].filter((uid) => !sweep.has(uid) || unrevoked.of(uid).length > 0));
  const leaving = [...claims].flatMap((uid) => {
    const request = landscape.requestByUid(uid);
    // While its tenant namespace is there, its pods still take the room.
    const isLeaving =
      request?.terminating && landscape.schedules(request.object) && !hasFinalizer(request.object, TENANT_FINALIZER);
    return isLeaving ? request : [];
  });
  for (const { uid } of leaving) claims.delete(uid);
  for (const { uid, granted } of staying) {
    // A terminating Cluster takes no new finalizer and gives no new grant. On any other, a grant has its claim.
    if (cluster.terminating && (!granted || isGivenUp(cluster.object, landscape))) claims.delete(uid);
    if (!cluster.terminating && granted) claims.add(uid);
  }

  const waiting = staying.filter(({ uid, granted }) => !claims.has(uid) && !granted);
  const revoking = leaving
    .map((request) => ({ request, access: unrevoked.of(request.uid, request.key) }))
    .filter((entry) => entry.access.length > 0);
  const kept = revoking.map(({ request }) => request.uid);
  const { admitted, blocked } = admitWaiting(cluster, new Set([...claims, ...kept]), waiting, landscape);
  const deferred = admitted.filter((request) => unrevoked.wouldOpen(request, cluster));
  for (const request of admitted) if (!deferred.includes(request)) claims.add(request.uid);

  const preserved = goesWithLastRequest(cluster) && losesTenant(cluster, claims, staying, landscape);
  if (claims.size === 0 && leaving.length > 0 && goesWithLastRequest(cluster) && !preserved) {
    // While a hold names the cluster, the last claim stays: it is what brings the binder back if the create fails.
    const held = landscape.usageOf(key).count('hold') > 0 || deferred.length > 0;
    return { remove: held ? undefined : cluster.object, grant: [], blocked, letGo, deferred };
  }
  for (const uid of kept) claims.add(uid);

  const bound = staying.filter(({ uid }) => claims.has(uid));
  const next = withClaims(cluster, claims, bound);
  if (preserved) next.metadata.labels = { ...next.metadata.labels, [Label.deleteWithoutRequests]: 'false' };
  const changed = cluster.planned ? claims.size > 0 : !isDeepStrictEqual(next, cluster.object);
  return { write: changed ? next : undefined, grant: bound, blocked, letGo, revoking, deferred, preserved };
}

function goesWithLastRequest({ object, terminating }: ClusterInfo): boolean {
  return !terminating && object.metadata.labels?.[Label.deleteWithoutRequests] === 'true';
}

/** Requests that are created again from a file come as pins, each for an old claim. An Exclusive cluster stays reserved. */
function losesTenant(
  cluster: ClusterInfo,
  claims: ReadonlySet<string>,
  staying: RequestInfo[],
  landscape: Landscape,
): boolean {
  const unknown = [...cluster.claims].filter((uid) => !claims.has(uid) && !landscape.requestByUid(uid));
  return !cluster.exclusive && unknown.length > staying.filter(({ pinned }) => pinned).length;
}

function mayGo(request: RequestInfo, cluster: ClusterInfo | undefined, landscape: Landscape): boolean {
  if (landscape.clustersClaimedBy(request.uid).length > 0) return false;
  const goesWithIt =
    cluster?.terminating && cluster.claims.size === 0 && (cluster.reservedFor ?? request.key) === request.key;
  return !(goesWithIt && (request.object.spec.waitForClusterDeletion ?? cluster.exclusive));
}

function withClaims(cluster: ClusterInfo, claims: ReadonlySet<string>, bound: RequestInfo[]): Cluster {
  const next = structuredClone(cluster.object);
  const { metadata, spec } = next;
  const kept = (metadata.finalizers ?? []).filter(
    (finalizer) => !finalizer.startsWith(CLAIM_PREFIX) || claims.has(finalizer.slice(CLAIM_PREFIX.length)),
  );
  const finalizers = [...new Set([...kept, ...[...claims].map((uid) => CLAIM_PREFIX + uid)])];
  if (metadata.finalizers || finalizers.length > 0) metadata.finalizers = finalizers;

  // Only a new claim was checked against the rules, so only a new claim brings its purpose.
  const arriving = bound.filter(({ uid }) => !cluster.claims.has(uid)).map((request) => request.purpose);
  if (arriving.length > 0) spec.purposes = [...new Set([...cluster.purposes, ...arriving])];

  const [owner] = bound;
  if (cluster.exclusive && owner && !cluster.terminating) {
    const { labels, annotations } = owner.object.metadata;
    if (propagated(labels).length > 0)
      metadata.labels = { ...metadata.labels, ...Object.fromEntries(propagated(labels)) };
    metadata.annotations = {
      [Annotation.reservedFor]: owner.key,
      ...metadata.annotations,
      ...Object.fromEntries(propagated(annotations)),
    };
  }
  return next;
}

function propagated(entries: Record<string, string> = {}): [string, string][] {
  return Object.entries(entries).filter(([key]) => key.startsWith(PROPAGATED_PREFIX));
}
