import type { AccessRequest } from '../../api/access-request.ts';
import { type Cluster, Clusters } from '../../api/cluster.ts';
import { type ClusterRequest, ClusterRequests } from '../../api/cluster-request.ts';
import { findCondition, type Observation } from '../../api/conditions.ts';
import type { ControlPlane } from '../../api/control-plane.ts';
import { Namespaces } from '../../api/core.ts';
import { headOf } from '../../api/definition.ts';
import { isTerminating, type Kind, type KubeObject, keyOf } from '../../api/meta.ts';
import { takesControlPlanes } from '../../api/purpose.ts';
import type { Cache } from '../../state/cache.ts';
import type { State } from '../../state/state.ts';
import { deliverAccess, pruneAccess } from './access.ts';
import { accessRequestsOf, clusterRequestOf, hasLabels, otherManager, ownerLabels, requestRef } from './children.ts';
import type { Context } from './context.ts';
import { clusterConditions, met, unmet } from './status.ts';

const REQUEST_READY = 'ClusterRequestReady';

/** Namespace, request, cluster, access: goes as far as it can, and says how far that was. */
export async function provision(plane: ControlPlane, context: Context): Promise<Observation[]> {
  const { platform, onboarding } = context;
  const { cache } = platform;
  const config = platform.config.current.managedControlPlane;
  const accessRequests = accessRequestsOf(plane, config);
  // First, so that nothing that is stuck below keeps a customer from revoking access.
  const leaving = await pruneAccess(plane, (key) => accessRequests.has(key), context);

  const wanted = clusterRequestOf(plane, onboarding.cache.of(Namespaces).get(plane.metadata.namespace ?? ''), config);
  const ref = requestRef(plane);
  const present = cache.of(ClusterRequests).get(keyOf(ref));
  const manager = otherManager(present);
  if (manager) return [unmet('Meta', 'NameTaken', `${manager} has a cluster of this name. Choose another name.`)];
  const purpose = platform.landscape.purposes.get(wanted.spec.purpose);
  if (!present && !(purpose && takesControlPlanes(purpose))) return [notOffered(wanted.spec.purpose)];

  const namespace = headOf(Namespaces, { name: ref.namespace, labels: ownerLabels(plane) });
  if (isTerminating(await createOrLabel(cache, Namespaces, namespace))) {
    return [unmet('Meta', 'WaitingForNamespaceDeletion', `An earlier namespace ${ref.namespace} is being deleted.`)];
  }
  const meta = met('Meta', 'Ready', `Its namespace on the platform cluster is ${ref.namespace}.`);

  const request = await createOrLabel(cache, ClusterRequests, wanted);
  if (request.status?.phase !== 'Granted' || isTerminating(request)) return [meta, waitingFor(request)];
  const cluster = clusterOf(plane, platform);
  const granted = [meta, met(REQUEST_READY, 'Granted', 'A cluster is granted.'), ...clusterConditions(cluster)];
  if (!cluster) return granted;
  // Admission does not check the AccessRequests that Berth files, so this is all that guards a shared cluster.
  const shareable = platform.landscape.purposes.get(request.spec.purpose)?.spec.sharedControlPlanes;
  if (cluster.spec.tenancy !== 'Exclusive' && !shareable) return [meta, notOffered(request.spec.purpose)];

  const access: Observation[] = [];
  for (const entry of accessRequests) access.push(await deliverAccess(plane, request, entry, context));
  return [...granted, ...access, ...leaving, allAccess([...access, ...leaving], plane, accessRequests)];
}

/** The Cluster that was granted to a ControlPlane's own request. */
export function clusterOf(plane: ControlPlane, { cache }: State): Cluster | undefined {
  const request = cache.of(ClusterRequests).get(keyOf(requestRef(plane)));
  const granted = otherManager(request) ? undefined : request?.status?.cluster;
  return granted && cache.of(Clusters).get(keyOf(granted));
}

/** What a service or the Go operator made first is adopted: it gets the labels, and keeps all else. */
async function createOrLabel<T extends KubeObject>(cache: Cache, kind: Kind<T>, wanted: T): Promise<T> {
  const { labels } = wanted.metadata;
  const present = cache.of(kind).get(keyOf(wanted.metadata));
  if (!present) return cache.create(kind, wanted);
  if (isTerminating(present) || hasLabels(present, labels)) return present;
  return cache.patch(kind, present, { metadata: { labels } });
}

function notOffered(purpose: string): Observation {
  const message =
    `access-allowed: purpose "${purpose}" is unknown, or gives a shared cluster. ` +
    'Have an administrator give that Purpose an Exclusive template or sharedControlPlanes: true.';
  return unmet(REQUEST_READY, 'PurposeNotOffered', message);
}

function waitingFor(request: ClusterRequest): Observation {
  const why = isTerminating(request)
    ? 'An earlier ClusterRequest is being deleted.'
    : findCondition(request.status?.conditions, 'Granted')?.message;
  return unmet(REQUEST_READY, 'WaitingForClusterRequest', why ?? 'No cluster is granted yet.');
}

function allAccess(each: Observation[], { spec }: ControlPlane, wanted: Map<string, AccessRequest>): Observation {
  const type = 'AllAccessReady';
  const cause = each.find(({ status }) => status !== 'True');
  if (cause) return { ...cause, type };
  return spec.iam.oidc?.defaultProvider?.roleBindings?.length && !wanted.has('oidc_openmcp')
    ? met(type, 'NoDefaultProvider', 'This landscape has no default OIDC provider, so its role bindings are unused.')
    : met(type, 'Delivered', 'Every kubeconfig is delivered.');
}
