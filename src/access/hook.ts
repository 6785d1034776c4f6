import { isDeepStrictEqual } from 'node:util';
import type { Hook, Objections } from '../admission/hook.ts';
import type { Call } from '../admission/review.ts';
import { type AccessRequest, AccessRequests, isOwnClusterOnly, OWN_CLUSTER_ONLY } from '../api/access-request.ts';
import { Clusters } from '../api/cluster.ts';
import { ClusterRequests } from '../api/cluster-request.ts';
import type { NamespacedRef } from '../api/definition.ts';
import { isA, isPaused, type KubeObject, keyOf, namespacedName } from '../api/meta.ts';
import { isAllowed } from '../kube/authorization.ts';
import type { Violation } from '../landscape/rules/rule.ts';
import type { State } from '../state/state.ts';
import { asksTheSame, namesOwnCluster, requestOf } from './model/route.ts';

export const accessHook: Hook = { mutate: confineAccess, guards: [guardAccess] };

/**
 * The mutating half of `access-allowed`. A ClusterRequest's name can come to mean another cluster, and by then the
 * author is not there to ask. So unless they may reach every cluster, what they may reach is written into the object.
 */
async function confineAccess(call: Call, access: KubeObject, state: State): Promise<KubeObject> {
  if (!isA(AccessRequests, access)) return access;
  if (!asksForMore(call.before, access)) return inOldSpelling(call, access, state);
  if (await mayAccess(call, access.spec.clusterRef, state)) return access;

  await readRequest(access, state);
  const target = access.spec.clusterRef ? undefined : requestOf(access, state.landscape)?.target;
  const clusterRef = target === undefined ? undefined : namespacedName(target);
  if (clusterRef && (await mayAccess(call, clusterRef, state))) {
    const pinned: AccessRequest = { ...access, spec: { ...access.spec, clusterRef } };
    return pinned;
  }
  const annotations = { ...access.metadata.annotations, [OWN_CLUSTER_ONLY]: 'true' };
  return { ...access, metadata: { ...access.metadata, annotations } };
}

/** `access-allowed`: a tenant may reach its own Exclusive cluster. Any other takes the verb `access` on the Cluster. */
async function guardAccess(call: Call, state: State): Promise<Objections | undefined> {
  const { object: access, before } = call;
  if (!isA(AccessRequests, access) || !asksForMore(before, access)) return undefined;
  if (isOwnClusterOnly(access) && namesOwnCluster(access, state.landscape)) return undefined;
  if (await mayAccess(call, access.spec.clusterRef, state)) return undefined;
  return { violations: [refusal(call, access, state)] };
}

/** The ValidatingAdmissionPolicy cannot tell a Go client's spelling of a spec from a change, so it gets to see none. */
async function inOldSpelling(call: Call, access: AccessRequest, state: State): Promise<AccessRequest> {
  const { before } = call;
  if (!before || !isA(AccessRequests, before) || isOwnClusterOnly(access)) return access;
  if (isDeepStrictEqual(before.spec, access.spec) || (await mayAccess(call, access.spec.clusterRef, state)))
    return access;
  return { ...access, spec: before.spec };
}

/** Providers and Go clients change labels and finalizers, which gives nobody anything. A pause would outlast the ttl. */
function asksForMore(before: KubeObject | undefined, after: AccessRequest): boolean {
  if (!before || !isA(AccessRequests, before)) return true;
  return (
    !asksTheSame(before, after) ||
    (isOwnClusterOnly(before) && !isOwnClusterOnly(after)) ||
    (isPaused(after) && !isPaused(before))
  );
}

/** Without a cluster, on all of them. */
function mayAccess({ user }: Call, cluster: NamespacedRef | undefined, { client }: State): Promise<boolean> {
  const [group = ''] = Clusters.apiVersion.split('/');
  return isAllowed(client, user, { verb: 'access', group, resource: Clusters.plural, ...cluster });
}

/** The request may have come in the same file, a moment ago. */
async function readRequest(access: AccessRequest, { admitted, landscape }: State): Promise<void> {
  const { requestRef } = access.spec;
  if (requestRef && !requestOf(access, landscape)?.granted) await admitted.readLive(ClusterRequests, requestRef);
}

/** It tells nothing about a request in another namespace, not even that it exists. */
function refusal({ user }: Call, access: AccessRequest, { landscape }: State): Violation {
  const { clusterRef, requestRef } = access.spec;
  const named = `ClusterRequest ${requestRef ? keyOf(requestRef) : ''}`;
  const request = requestRef?.namespace === access.metadata.namespace ? requestOf(access, landscape) : undefined;
  const target = clusterRef ? keyOf(clusterRef) : request?.target;

  let subject = `${named} has no cluster yet`;
  if (target) subject = `Cluster ${target} is shared, or not that of a request in this namespace`;
  else if (requestRef?.namespace !== access.metadata.namespace) subject = `${named} is in another namespace`;
  else if (!request) subject = `${named} does not exist`;
  return {
    rule: 'access-allowed',
    message: `${user.username} may not have AccessRequest ${keyOf(access.metadata)}: ${subject}`,
    advice: `Set spec.requestRef to a ClusterRequest of this namespace that has an Exclusive cluster, or ask an administrator for the verb "access" on ${target ? 'that Cluster' : 'all Clusters'}.`,
  };
}
