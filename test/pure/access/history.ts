import { rbacFor } from '../../../src/access/model/rbac.ts';
import { providerStep, routingStep } from '../../../src/access/model/steps.ts';
import { isStray } from '../../../src/access/strays.ts';
import {
  ACCESS_FINALIZER,
  AccessRequests,
  CLUSTER_UID,
  isWithProvider,
  REQUEST_UID,
} from '../../../src/api/access-request.ts';
import { timestamp, withConditions } from '../../../src/api/conditions.ts';
import { Annotation, Finalizer } from '../../../src/api/keys.ts';
import { hasFinalizer, isPaused, isTerminating, keyOf, namespacedName } from '../../../src/api/meta.ts';
import { index, unindex } from '../../../src/landscape/indexing.ts';
import { planBinding } from '../../../src/placement/model/binding.ts';
import { indexOf, stored } from '../../support/index-of.ts';
import { cluster, objectOf, pin, profile, provider, purpose, request } from '../../support/objects.ts';

/** Every decision is the product's. A history only stores what they decide, as the controllers would. */
export const DECISIONS = { routingStep, providerStep, planBinding, isStray };

export const CLUSTERS = ['default/built-in', 'default/outside'];
const OUTSIDE_FINALIZER = 'example.com/provider';
const EDIT = { roleRefs: [{ kind: 'ClusterRole', name: 'edit', namespace: 'shop' }] };

/** What a provider has made, and whom it was for when it was first made. */
interface Credential {
  access: { key: string; uid: string };
  requestUid: string;
  cluster: { key: string; uid: string };
  objects: object[];
}

/** All requests want the namespace "shop", and all AccessRequests the right to edit it. */
export class History {
  readonly landscape = indexOf(
    provider('built-in', { builtIn: 'existing' }),
    provider('outside'),
    profile('built-in', 'built-in'),
    profile('outside', 'outside'),
    purpose('w'),
  );
  readonly access = new Map();
  readonly credentials = new Map<string, Credential>();
  readonly faults: string[] = [];
  /** By the uid of an AccessRequest: what had its names when a provider was first told of it. */
  readonly #handedOverFor = new Map();
  reachable = true;
  now = 1_800_000_000_000;
  #uids = 0;

  constructor(private readonly decide = DECISIONS) {
    for (const key of CLUSTERS) this.remakeCluster(key);
  }

  // What people do.

  remakeCluster(key) {
    const { name } = namespacedName(key);
    index(this.landscape, this.#born(cluster(key, { class: name, profile: name, purposes: ['w'] })));
  }

  ask(key, clusterKey) {
    if (this.landscape.requests.has(key)) return;
    const spec = { ...pin(clusterKey), tenantNamespace: 'shop' };
    index(this.landscape, this.#born(request(key, 'w', spec, { finalizers: [Finalizer.request] })));
  }

  deleteRequest(key, byForce) {
    const { object } = this.landscape.requests.get(key) ?? {};
    if (object && byForce) unindex(this.landscape, object);
    else if (object) index(this.landscape, { ...object, metadata: { ...object.metadata, deletionTimestamp: 'now' } });
  }

  file(key, ttl) {
    if (!this.access.has(key))
      this.access.set(
        key,
        this.#born(objectOf(AccessRequests, key, { requestRef: namespacedName(key), token: EDIT, ttl })),
      );
  }

  deleteAccess(key, byForce) {
    const access = this.access.get(key);
    // Only a built-in provider can find what a forced removal has left.
    if (byForce && !(access && hasFinalizer(access, OUTSIDE_FINALIZER))) this.access.delete(key);
    else if (access && !isTerminating(access)) this.#edit(key, { deletionTimestamp: 'now', generation: 2 });
  }

  pause(key, paused) {
    this.#edit(key, { annotations: paused ? { [Annotation.operation]: 'ignore' } : {} });
  }

  /** Takes it out of the configuration's selector. */
  unselect(key) {
    this.#edit(key, { labels: { ...this.access.get(key)?.metadata.labels, elsewhere: 'yes' } });
  }

  /** Leaves a served AccessRequest as Berth 0.1 would have. */
  untie(key) {
    const { metadata, status } = this.access.get(key) ?? {};
    const { [REQUEST_UID]: _request, [CLUSTER_UID]: _cluster, ...labels } = metadata?.labels ?? {};
    if (status?.phase === 'Granted' && status.conditions[0].status === 'True') this.#edit(key, { labels });
  }

  cutOff() {
    this.reachable = false;
  }

  // What controllers do. An outage is a stretch of history without them.

  route(key) {
    const access = this.access.get(key);
    if (!access) return;
    const { metadata, spec, status } = access;
    const next = this.decide.routingStep(access, this.landscape, this.now, !metadata.labels?.elsewhere);
    const routed = (holds) =>
      withConditions(status?.conditions, [{ type: 'Routed', status: holds, message: '' }], new Date(this.now));
    const pending = { ...status, phase: 'Pending', observedGeneration: metadata.generation };
    if (next.step === 'delete') this.deleteAccess(key, false);
    if (next.step === 'tie') this.#edit(key, { labels: { ...metadata.labels, [REQUEST_UID]: next.uid } });
    if (next.step === 'holdBack') this.#edit(key, {}, { status: { ...status, conditions: routed('False') } });
    if (next.step === 'handBack' && status?.phase) this.#edit(key, { annotations: {} }, { status: pending });
    if (next.step !== 'handOver') return;
    const { cluster: target } = next.route;
    const owners = { requestUid: this.landscape.requests.get(key)?.uid, clusterUid: target.object.metadata.uid };
    if (!this.#handedOverFor.has(metadata.uid)) this.#handedOverFor.set(metadata.uid, owners);
    const labels = { ...metadata.labels, [CLUSTER_UID]: target.object.metadata.uid };
    const handed = { ...(isWithProvider(access) ? status : pending), conditions: routed('True') };
    this.#edit(key, { labels }, { spec: { ...spec, ...pin(target.key) }, status: handed });
  }

  provide(key) {
    const access = this.access.get(key);
    if (!access?.spec.clusterRef || !this.reachable) return;
    const isBuiltIn = keyOf(access.spec.clusterRef) === CLUSTERS[0];
    const step = isBuiltIn ? this.decide.providerStep(access, this.landscape, this.now) : outsideStep(access);
    if (step === 'serve') this.#serve(access, isBuiltIn ? ACCESS_FINALIZER : OUTSIDE_FINALIZER);
    if (step !== 'revoke') return;
    this.credentials.delete(access.metadata.uid);
    this.#edit(key, { finalizers: [] });
  }

  bind(clusterKey) {
    const { landscape } = this;
    const unknown = [...landscape.clusters.get(clusterKey).claims].filter((uid) => !landscape.requestByUid(uid));
    const { write, grant, letGo } = this.decide.planBinding(landscape, clusterKey, new Set(unknown), [
      ...this.access.values(),
    ]);
    if (write) index(landscape, write);
    for (const { object } of letGo) unindex(landscape, object);
    for (const { object, uid, key } of grant.filter(({ granted }) => !granted)) {
      index(landscape, { ...object, status: { phase: 'Granted', cluster: namespacedName(clusterKey) } });
      for (const { access, requestUid, cluster: where } of this.credentials.values()) {
        const isHere = where.uid === landscape.clusters.get(clusterKey).object.metadata.uid;
        // The binder cannot know of an AccessRequest that was removed by force. The sweep finds its rights.
        if (isHere && requestUid !== uid && this.#accessOf(access))
          this.faults.push(`${key} got a namespace that ${access.key} can read`);
      }
    }
  }

  sweep() {
    const owners = { accessRequest: (key) => this.access.get(key), hasRequest: () => true };
    for (const [uid, credential] of this.credentials) {
      if (!this.reachable || credential.cluster.key !== CLUSTERS[0]) continue;
      if (credential.objects.every((object) => this.decide.isStray(object, owners))) this.credentials.delete(uid);
    }
  }

  settle() {
    this.reachable = true;
    for (let round = 0; round < 5; round++) {
      for (const key of [...this.access.keys()]) for (const act of [this.route, this.provide]) act.call(this, key);
      for (const key of CLUSTERS) this.bind(key);
      this.sweep();
    }
  }

  /** Judged by what was so when each was made, and by none of the product's marks. */
  credentialsWithoutReason(): string[] {
    return [...this.credentials.values()].flatMap(({ access, requestUid, cluster: where }) => {
      const { metadata, spec } = this.#accessOf(access) ?? {};
      if (!metadata || metadata.deletionTimestamp) return `${access.key} has no AccessRequest`;
      if (spec.ttl && this.now >= Date.parse(metadata.creationTimestamp) + 1000 * Number.parseInt(spec.ttl, 10))
        return `${access.key} has expired`;
      if (this.landscape.requestByUid(requestUid)?.terminating !== false) return `${access.key} has no request`;
      return this.landscape.clusters.get(where.key).object.metadata.uid === where.uid
        ? []
        : `${access.key} has no Cluster`;
    });
  }

  #serve(access, finalizer) {
    const { metadata, spec, status } = access;
    const [key, clusterKey] = [keyOf(metadata), keyOf(spec.clusterRef)];
    this.#edit(key, { finalizers: [finalizer] }, { status: { ...status, phase: 'Granted' } });
    if (this.credentials.has(metadata.uid)) return;
    const { requestUid, clusterUid } = this.#handedOverFor.get(metadata.uid);
    const where = { key: clusterKey, uid: clusterUid };
    this.credentials.set(metadata.uid, {
      access: { key, uid: metadata.uid },
      requestUid,
      cluster: where,
      objects: rbacFor(access).objects,
    });
  }

  #accessOf({ key, uid }) {
    return this.access.get(key)?.metadata.uid === uid ? this.access.get(key) : undefined;
  }

  #edit(key, metadata, rest = {}) {
    const access = this.access.get(key);
    if (!access) return;
    const next = { ...access, ...rest, metadata: { ...access.metadata, ...metadata } };
    if (isTerminating(next) && !next.metadata.finalizers?.length) this.access.delete(key);
    else this.access.set(key, next);
  }

  #born(object) {
    this.now += 1000;
    const metadata = {
      ...object.metadata,
      uid: `uid-${this.#uids++}`,
      generation: 1,
      creationTimestamp: timestamp(new Date(this.now)),
    };
    return stored({ ...object, metadata });
  }
}

/** openMCP's providers know nothing of requests or ttls. */
function outsideStep(access) {
  if (isPaused(access) || !isWithProvider(access)) return 'leave';
  return isTerminating(access) ? 'revoke' : 'serve';
}
