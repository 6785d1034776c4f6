import type { Cluster } from '../api/cluster.ts';
import type { ClusterProvider } from '../api/cluster-provider.ts';
import type { ClusterRequest } from '../api/cluster-request.ts';
import { findCondition } from '../api/conditions.ts';
import { MultiMap } from '../runtime/multi-map.ts';
import { Catalog } from './catalog.ts';
import { type ClusterInfo, clusterInfo } from './cluster-info.ts';
import { ClusterTags, type Tag } from './cluster-tags.ts';
import { type RequestInfo, requestInfo } from './request-info.ts';
import { type Tenant, Usage } from './usage.ts';

const UNUSED = new Usage();

/**
 * The index that every decision reads: stored objects, and what the Lease holder has promised on top of them.
 * Each change updates the usage of the clusters that it touches, and of no other.
 */
export class Landscape extends Catalog {
  /** Admitted, but not seen stored yet. They count for the rules that span objects. */
  readonly arrivingClusters = new Map<string, ClusterInfo>();
  readonly arrivingProviders = new Map<string, ClusterProvider>();

  readonly #clusters = new Map<string, ClusterInfo>();
  readonly #requests = new Map<string, RequestInfo>();
  readonly #holds = new Map<string, { request: RequestInfo; clusterKey: string }>();
  readonly #usage = new Map<string, Usage>();
  readonly #requestsByUid = new Map<string, RequestInfo>();
  readonly #requestsByTarget = new MultiMap();
  readonly #clustersByClaim = new MultiMap();
  readonly #tags = new ClusterTags();
  readonly #retiring = new Set<string>();
  readonly #listeners: ((clusterKey: string | undefined) => void)[] = [];

  /** Stored and planned clusters. */
  get clusters(): ReadonlyMap<string, ClusterInfo> {
    return this.#clusters;
  }

  get requests(): ReadonlyMap<string, RequestInfo> {
    return this.#requests;
  }

  /** Cluster keys, sorted. */
  tagged(tag: Tag): readonly string[] {
    return this.#tags.get(tag);
  }

  /** Whether its DELETE is on its way. No answer may name it then. */
  isRetiring(clusterKey: string): boolean {
    return this.#retiring.has(clusterKey);
  }

  /** The union of the cluster's claims, the stored requests that name it, and holds. Not to be changed. */
  usageOf(clusterKey: string): Usage {
    return this.#usage.get(clusterKey) ?? UNUSED;
  }

  requestByUid(uid: string): RequestInfo | undefined {
    return this.#requestsByUid.get(uid);
  }

  requestsNaming(clusterKey: string): RequestInfo[] {
    return this.#requestsByTarget.get(clusterKey).flatMap((key) => this.#requests.get(key) ?? []);
  }

  clustersClaimedBy(uid: string | undefined): string[] {
    return this.#clustersByClaim.get(uid);
  }

  /** The clusters that may count a request among their tenants. */
  clustersCounting(requestKey: string): string[] {
    const request = this.#requests.get(requestKey);
    return [this.heldOn(requestKey) ?? [], request?.target ?? [], this.clustersClaimedBy(request?.uid)].flat();
  }

  /** Tells `listener` the key of each cluster that changes or whose tenants do, and no key when all may look different. */
  onChange(listener: (clusterKey: string | undefined) => void): void {
    this.#listeners.push(listener);
  }

  /** To be called when a Purpose, provider or profile has changed. */
  declarationsChanged(): void {
    for (const listener of this.#listeners) listener(undefined);
  }

  setRetiring(clusterKey: string, retiring: boolean): void {
    if (retiring) this.#retiring.add(clusterKey);
    else this.#retiring.delete(clusterKey);
    this.#changed(clusterKey);
  }

  /** Stores a Cluster, in place of any plan of that name, or removes it. */
  setCluster(key: string, object: Cluster | undefined): void {
    const before = this.#clusters.get(key)?.claims ?? new Set<string>();
    const cluster = object && clusterInfo(object);
    if (cluster) this.#clusters.set(key, cluster);
    else this.#clusters.delete(key);

    for (const uid of new Set([...before, ...(cluster?.claims ?? [])])) {
      if (before.has(uid) && cluster?.claims.has(uid)) continue;
      if (before.has(uid)) this.#clustersByClaim.delete(uid, key);
      else this.#clustersByClaim.add(uid, key);
      this.#recountOrphan(key, uid);
      const request = this.#requestsByUid.get(uid);
      if (request) this.#recount(key, request.key);
    }
    this.#changed(key);
  }

  /** Stores a request, or removes it. */
  setRequest(key: string, object: ClusterRequest | undefined): void {
    const before = this.#requests.get(key);
    const after = object && requestInfo(object);
    if (before) {
      this.#requests.delete(key);
      this.#requestsByUid.delete(before.uid);
      this.#requestsByTarget.delete(before.target, key);
    }
    if (after) {
      this.#requests.set(key, after);
      this.#requestsByUid.set(after.uid, after);
      this.#requestsByTarget.add(after.target, key);
    }
    for (const request of [after, before]) {
      if (!request) continue;
      if (request.target) this.#recount(request.target, key);
      for (const clusterKey of this.#clustersByClaim.get(request.uid)) {
        this.#recountOrphan(clusterKey, request.uid);
        this.#recount(clusterKey, key);
      }
    }
  }

  /** Adds a cluster that does not exist yet. It stays as planned for as long as it has a tenant. */
  plan(cluster: ClusterInfo): void {
    if (this.#clusters.has(cluster.key)) return;
    this.#clusters.set(cluster.key, cluster);
    this.#changed(cluster.key);
  }

  /** Sets room aside for a request, in place of any that was held under its name. */
  hold(request: RequestInfo, cluster: ClusterInfo): void {
    // A plan that others share outlives this release; one made for an earlier try does not.
    this.release(request.key);
    this.#holds.set(request.key, { request, clusterKey: cluster.key });
    this.plan(cluster);
    this.#recount(cluster.key, request.key);
  }

  heldOn(requestKey: string): string | undefined {
    return this.#holds.get(requestKey)?.clusterKey;
  }

  /** Ends a request's hold, if it has one, and tells which cluster it was on. */
  release(requestKey: string): string | undefined {
    const clusterKey = this.heldOn(requestKey);
    this.#holds.delete(requestKey);
    if (clusterKey) this.#recount(clusterKey, requestKey);
    return clusterKey;
  }

  #tenantOf(clusterKey: string, id: string): Tenant | undefined {
    const request = this.#requests.get(id);
    if (request && this.#clusters.get(clusterKey)?.claims.has(request.uid)) return { id, basis: 'claim', request };
    if (request?.target === clusterKey && !request.terminating) {
      // A grant whose claim was lost is still a grant, and the binder writes the claim again.
      if (request.granted) return { id, basis: 'claim', request };
      if (!request.pinned) return { id, basis: 'answer', request };
      // Anyone can pin anything. A pin that was never checked, or found not to fit, must not keep others out.
      const blocked = findCondition(request.object.status?.conditions, 'Granted')?.status === 'False';
      if (!blocked && this.schedules(request.object)) return { id, basis: 'pin', request };
    }
    const hold = this.#holds.get(id);
    return hold?.clusterKey === clusterKey ? { id, basis: 'hold', request: hold.request } : undefined;
  }

  #recount(clusterKey: string, requestKey: string): void {
    this.#setTenant(clusterKey, requestKey, this.#tenantOf(clusterKey, requestKey));
  }

  #recountOrphan(clusterKey: string, uid: string): void {
    const orphaned = this.#clusters.get(clusterKey)?.claims.has(uid) && !this.#requestsByUid.has(uid);
    this.#setTenant(clusterKey, uid, orphaned ? { id: uid, basis: 'orphan' } : undefined);
  }

  #setTenant(clusterKey: string, id: string, tenant: Tenant | undefined): void {
    const usage = this.#usage.get(clusterKey) ?? new Usage();
    if (tenant) usage.set(tenant);
    else usage.delete(id);

    if (usage.size > 0) this.#usage.set(clusterKey, usage);
    else {
      this.#usage.delete(clusterKey);
      if (this.#clusters.get(clusterKey)?.planned) this.#clusters.delete(clusterKey);
    }
    this.#changed(clusterKey);
  }

  #changed(clusterKey: string): void {
    const [cluster, usage] = [this.#clusters.get(clusterKey), this.usageOf(clusterKey)];
    this.#tags.update(clusterKey, cluster?.planned && usage.size === 0 ? undefined : cluster, usage);
    for (const listener of this.#listeners) listener(clusterKey);
  }
}
