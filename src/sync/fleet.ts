import { AccessRequests } from '../api/access-request.ts';
import { Clusters } from '../api/cluster.ts';
import { ClusterRequests } from '../api/cluster-request.ts';
import { Namespaces } from '../api/core.ts';
import { hasFinalizer, isPaused, isTerminating, keyOf, namespacedName } from '../api/meta.ts';
import { Purposes } from '../api/purpose.ts';
import { type ResourceSet, ResourceSets } from '../api/resource-set.ts';
import { ResourceSyncs, SYNC_FINALIZER } from '../api/resource-sync.ts';
import { unlessAborted } from '../kube/abort.ts';
import { isStillGranted } from '../landscape/in-use.ts';
import { setsFor } from '../landscape/sets/selection.ts';
import { ownNamespace } from '../landscape/sets/values.ts';
import type { Change } from '../runtime/cache.ts';
import { type Outcome, WorkQueue } from '../runtime/queue.ts';
import { sourceRef } from '../state/set-sources.ts';
import type { Controller, State } from '../state/state.ts';
import { type Fleet, Member } from './member.ts';
import { moveOut } from './own-namespace.ts';
import { followTenants, tenantSetsOf } from './tenants.ts';
import { Volunteers } from './volunteers.ts';

const WORKERS = 8;

export type FleetOptions = Pick<Fleet, 'images' | 'tailor'>;

/** Keeps every cluster stocked with the sets that select it, and with its requests' tenant namespaces. */
export function fleetSync(options: FleetOptions): Controller {
  return (state, leading) => runFleet(state, options, leading);
}

async function runFleet(state: State, options: FleetOptions, leading: AbortSignal): Promise<void> {
  const { cache, client, log } = state;
  const queue = new WorkQueue({ name: 'fleet', log, workers: WORKERS, reconcile });
  /** By the cluster's own namespace. A cluster that no set has ever selected is not among them. */
  const members = new Map<string, { key: string; uid?: string; member: Member }>();
  const wakeOwner = (namespace = ''): void => {
    const key = members.get(namespace)?.key;
    if (key) queue.add(key);
  };
  const volunteers = new Volunteers(client, log, wakeOwner);

  /** By cluster: the deleted sets that its ResourceSync does not know of yet. Only the last state of a set confirms. */
  const deletions = new Map<string, ResourceSet[]>();

  async function reconcile(key: string): Promise<Outcome> {
    const deleted = deletions.get(key) ?? [];
    const outcome = await syncCluster(key, deleted);
    const later = deletions.get(key)?.slice(deleted.length) ?? [];
    if (later.length > 0) deletions.set(key, later);
    else deletions.delete(key);
    return outcome;
  }

  async function syncCluster(key: string, deleted: ResourceSet[]): Promise<Outcome> {
    const ref = namespacedName(key);
    const home = ownNamespace(ref);
    const cluster = cache.of(Clusters).get(key);
    const sync = cache.of(ResourceSyncs).get(`${home}/${ref.name}`);
    const known = members.get(home);

    // The namespace may hold a control plane. It goes last, and only with a Cluster that sync has let go of: one that
    // is just missing may be on its way back from a backup.
    const wasReplaced = known !== undefined && known.uid !== cluster?.metadata.uid;
    const wasReleased = sync?.status?.phase === 'Terminating';
    if (wasReplaced || (wasReleased && !(cluster && isTerminating(cluster)))) {
      await known?.member.stop();
      if (wasReleased) await moveOut(ref, state);
      members.delete(home);
      return cluster && { againAfterMs: 0 };
    }
    if (!cluster) return undefined;

    const [sets, { purposes }] = [cache.of(ResourceSets).values(), state.landscape];
    const isNew = !known && !sync && !hasFinalizer(cluster, SYNC_FINALIZER);
    const isBare = setsFor(cluster, sets, purposes).length === 0 && tenantSetsOf(key, state).length === 0;
    if (isNew && (isBare || isPaused(cluster) || isTerminating(cluster))) return undefined;
    const member = known?.member ?? new Member(ref, { ...options, state, volunteers, leading }, () => queue.add(key));
    members.set(home, { key, uid: cluster.metadata.uid, member });
    if (isTerminating(cluster)) return isStillGranted(cluster, state.landscape) ? undefined : member.release(cluster);
    return member.sync({ cluster, sets, purposes, deleted });
  }

  function wakeAll(): void {
    for (const { metadata } of cache.of(Clusters).values()) queue.add(keyOf(metadata));
  }

  function onSet({ object, next }: Change<ResourceSet>): void {
    for (const { metadata } of next ? [] : cache.of(Clusters).values()) {
      deletions.set(keyOf(metadata), [...(deletions.get(keyOf(metadata)) ?? []), object]);
    }
    wakeAll();
  }

  function onContent(key: string): void {
    wakeOwner(namespacedName(key).namespace);
    const sources = cache
      .of(ResourceSets)
      .values()
      .flatMap(({ spec }) => spec.from ?? []);
    if (sources.some((source) => keyOf(sourceRef(source)) === key)) wakeAll();
  }

  const started = Promise.all([
    cache.filled(ResourceSets, ResourceSyncs, AccessRequests, Namespaces),
    volunteers.start(leading),
    state.secrets.onChange(leading, onContent),
    state.configMaps.onChange(leading, onContent),
  ]);
  await unlessAborted(started, leading).catch((error: unknown) => {
    if (!leading.aborted) throw error;
  });
  cache.watch(Clusters, leading, ({ key }) => queue.add(key));
  cache.watch(ResourceSets, leading, onSet);
  cache.watch(Purposes, leading, wakeAll);
  cache.watch(ClusterRequests, leading, ({ object, next }) => {
    const matters = object.spec.tenantNamespace || !next || isTerminating(next);
    if (matters && object.status?.cluster) queue.add(keyOf(object.status.cluster));
  });
  cache.watch(ResourceSyncs, leading, ({ object }) => queue.add(keyOf(object.spec.clusterRef)));
  cache.watch(AccessRequests, leading, ({ object }) => wakeOwner(object.metadata.namespace));
  cache.watch(Namespaces, leading, ({ key }) => wakeOwner(key));
  await Promise.all([queue.run(leading), followTenants(state, leading)]);
  await Promise.all([...members.values()].map(({ member }) => member.stop()));
}
