import { AccessRequests } from '../api/access-request.ts';
import { Clusters } from '../api/cluster.ts';
import { Namespaces } from '../api/core.ts';
import { hasFinalizer, isPaused, isTerminating, keyOf, namespacedName } from '../api/meta.ts';
import { ResourceSets } from '../api/resource-set.ts';
import { ResourceSyncs, SYNC_FINALIZER } from '../api/resource-sync.ts';
import { unlessAborted } from '../kube/abort.ts';
import { type Outcome, WorkQueue } from '../kube/queue.ts';
import { setsFor } from '../landscape/sets/selection.ts';
import { type Images, ownNamespace } from '../landscape/sets/values.ts';
import { sourceRef } from '../state/set-sources.ts';
import type { Controller, State } from '../state/state.ts';
import { Member } from './member.ts';
import { moveOut } from './own-namespace.ts';
import { Volunteers } from './volunteers.ts';

const WORKERS = 8;

/** Keeps every cluster stocked with the sets that select it. */
export function fleetSync(images: Images): Controller {
  return (state, leading) => runFleet(state, images, leading);
}

async function runFleet(state: State, images: Images, leading: AbortSignal): Promise<void> {
  const { cache, client, log } = state;
  const queue = new WorkQueue({ name: 'fleet', log, workers: WORKERS, reconcile });
  /** By the cluster's own namespace. A cluster that no set has ever selected is not among them. */
  const members = new Map<string, { key: string; uid?: string; member: Member }>();
  const wakeOwner = (namespace = ''): void => {
    const key = members.get(namespace)?.key;
    if (key) queue.add(key);
  };
  const volunteers = new Volunteers(client, log, wakeOwner);

  async function reconcile(key: string): Promise<Outcome> {
    const ref = namespacedName(key);
    const home = ownNamespace(ref);
    const cluster = cache.of(Clusters).get(key);
    const sync = cache.of(ResourceSyncs).get(`${home}/${ref.name}`);
    const known = members.get(home);

    // The namespace may hold a control plane. It goes last, and only with a Cluster that was seen to go: one that is
    // just missing may be on its way back from a backup.
    const wasReplaced = known !== undefined && known.uid !== cluster?.metadata.uid;
    if (wasReplaced || (sync?.status?.phase === 'Terminating' && !(cluster && isTerminating(cluster)))) {
      await known?.member.stop();
      await moveOut(ref, state);
      members.delete(home);
      return cluster && { againAfterMs: 0 };
    }
    if (!cluster) return undefined;

    const sets = setsFor(cluster, cache.of(ResourceSets).values());
    const isNew = !known && !sync && !hasFinalizer(cluster, SYNC_FINALIZER);
    if (isNew && (sets.length === 0 || isPaused(cluster) || isTerminating(cluster))) return undefined;
    const member = known?.member ?? new Member(ref, { state, volunteers, images, leading }, () => queue.add(key));
    members.set(home, { key, uid: cluster.metadata.uid, member });
    return isTerminating(cluster) ? member.release(cluster) : member.sync(cluster, sets);
  }

  function wakeAll(): void {
    for (const { metadata } of cache.of(Clusters).values()) queue.add(keyOf(metadata));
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
  cache.watch(ResourceSets, leading, wakeAll);
  cache.watch(ResourceSyncs, leading, ({ object }) => queue.add(keyOf(object.spec.clusterRef)));
  cache.watch(AccessRequests, leading, ({ object }) => wakeOwner(object.metadata.namespace));
  cache.watch(Namespaces, leading, ({ key }) => wakeOwner(key));
  await queue.run(leading);
  await Promise.all([...members.values()].map(({ member }) => member.stop()));
}
