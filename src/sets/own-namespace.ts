import type { Cluster } from '../api/cluster.ts';
import { type Namespace, Namespaces } from '../api/core.ts';
import { BERTH } from '../api/install.ts';
import { headOf, isTerminating, keyOf, type NamespacedName } from '../api/meta.ts';
import { RBAC_GROUP, RoleBindings } from '../api/rbac.ts';
import { NAMESPACE_OWNER, ResourceSyncs } from '../api/resource-sync.ts';
import { remove } from '../apply/owned.ts';
import { ignoring } from '../kube/errors.ts';
import type { State } from '../state/state.ts';
import { ownNamespace } from './model/values.ts';

const ROLE = 'berth-cluster-namespace';

/**
 * Makes the cluster's own namespace, Berth's rights in it, and the ResourceSync. False means not now: the namespace is
 * someone else's, or an earlier cluster's that is still being deleted.
 */
export async function ensureOwnNamespace(cluster: Cluster, state: State): Promise<boolean> {
  const { cache, client, events } = state;
  const clusterRef = { namespace: cluster.metadata.namespace ?? '', name: cluster.metadata.name };
  const name = ownNamespace(clusterRef);
  const namespace =
    cache.of(Namespaces).get(name) ??
    (await cache.create(
      Namespaces,
      headOf(Namespaces, { name, annotations: { [NAMESPACE_OWNER]: keyOf(clusterRef) } }),
    ));
  if (!isOwn(namespace, clusterRef)) {
    const message = `Namespace ${name} was not made by Berth, so the cluster is not synced. Delete that namespace.`;
    events.record(cluster, { type: 'Warning', reason: 'ForeignNamespace', message });
    return false;
  }
  if (isTerminating(namespace)) return false;

  const ref = { namespace: name, name: clusterRef.name };
  if (cache.of(ResourceSyncs).get(keyOf(ref))) return true;
  const binding = {
    ...headOf(RoleBindings, { namespace: name, name: ROLE }),
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: ROLE },
    subjects: [{ kind: 'ServiceAccount', namespace: state.namespace, name: BERTH }],
  };
  await client.create(RoleBindings, binding).catch(ignoring(409));
  await cache.ensure(ResourceSyncs, { ...headOf(ResourceSyncs, ref), spec: { clusterRef } });
  return true;
}

/** Deletes the cluster's own namespace with all that is in it, if Berth made it. */
export async function deleteOwnNamespace(cluster: NamespacedName, { cache, client }: State): Promise<void> {
  const ref = { namespace: ownNamespace(cluster), name: cluster.name };
  const namespace = cache.of(Namespaces).get(ref.namespace);
  if (namespace) await remove({ client, cache, made: (live) => isOwn(live, cluster) }, Namespaces, namespace);
  await client.delete(ResourceSyncs, ref);
  await cache.of(ResourceSyncs).refresh(ref);
}

function isOwn({ metadata }: Namespace, cluster: NamespacedName): boolean {
  return metadata.annotations?.[NAMESPACE_OWNER] === keyOf(cluster);
}
