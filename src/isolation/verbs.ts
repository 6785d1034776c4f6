import type { Logger } from 'pino';
import { Pods } from '../api/workloads.ts';
import { within } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { ApiError, messageOf } from '../kube/errors.ts';
import { objectPath } from '../kube/paths.ts';
import type { ClusterCache } from './cache.ts';
import { type Route, route } from './calls.ts';
import type { NodeKeeper } from './keeper.ts';
import { scores, sift } from './model/fit.ts';
import { isPerNode } from './model/pods.ts';
import { type Binding, binding, filterReply, type Offer, offer, offeredNames } from './protocol.ts';

export interface Extender {
  client: KubeClient;
  cache: ClusterCache;
  keeper: NodeKeeper;
  log: Logger;
}

/** Under the `httpTimeout` in webhooks/scheduler.yaml, so that the scheduler hears the reason. */
const CALL_MS = 4_500;
/** For a bind whose pod the watch has not shown. Giving the node back after that still takes a live look. */
const HOLD_MS = 30_000;

export function schedulerRoutes(extender: Extender): Record<string, Route> {
  return {
    '/filter': route(offer, (call) => orError(extender, (signal) => filter(extender, call, signal))),
    '/prioritize': route(offer, (call) => prioritize(extender, call)),
    '/bind': route(binding, (call) => orError(extender, (signal) => bind(extender, call, signal))),
  };
}

async function filter({ cache, keeper }: Extender, call: Offer, signal: AbortSignal): Promise<object> {
  const tenant = await cache.tenant(call.Pod.metadata.namespace, signal);
  const perNode = isPerNode(call.Pod);
  const offered = offeredNames(call);
  const { passes, reasons } = sift(cache.occupancy, tenant, offered, perNode);
  if (!passes.includes(true)) keeper.retryOnChange(offered);
  return filterReply(call, passes, reasons);
}

/** A node that is left out scores zero. */
function prioritize({ cache: { occupancy } }: Extender, call: Offer): object[] {
  const scored = scores(occupancy, occupancy.tenant(call.Pod.metadata.namespace), offeredNames(call));
  return [...scored].map(([Host, Score]) => ({ Host, Score }));
}

async function bind({ client, cache, keeper }: Extender, call: Binding, signal: AbortSignal): Promise<object> {
  const { PodNamespace: namespace, PodName: name, PodUID: uid, Node: node } = call;
  const path = objectPath(Pods, { namespace, name }, 'binding');
  const tenant = await cache.tenant(namespace, signal);
  // No await may come between these two: of two owners that want one node, the second must see the first.
  keeper.check(node, tenant);
  const dropHold = cache.hold(uid, { node, owner: tenant.owner }, HOLD_MS);

  let sent = false;
  try {
    await keeper.secure(node, tenant, signal);
    signal.throwIfAborted();
    sent = true;
    const body = { apiVersion: 'v1', kind: 'Binding', metadata: { name, uid }, target: { kind: 'Node', name: node } };
    await client.request('POST', path, { body, signal });
    return { Error: '' };
  } catch (error) {
    // A bind that was neither confirmed nor refused may still land.
    if (!sent || (error instanceof ApiError && error.status < 500)) dropHold();
    throw error;
  }
}

/** The scheduler shows `Error` on the pod and tries again. Of a status other than 200 it would show only the number. */
async function orError({ log }: Extender, work: (signal: AbortSignal) => Promise<object>): Promise<object> {
  try {
    return await within(CALL_MS, work);
  } catch (error) {
    log.debug({ error: messageOf(error) }, 'Refused a call of the scheduler');
    return { Error: `berth extender: ${messageOf(error)}` };
  }
}
