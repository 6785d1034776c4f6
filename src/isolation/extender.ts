import { createServer } from 'node:http';
import ipaddr from 'ipaddr.js';
import type { Logger } from 'pino';
import { aborted, unlessAborted } from '../kube/abort.ts';
import { KEEP_ALIVE_MS } from '../kube/admission.ts';
import { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { type Address, formatAddress, type Listener, listen } from '../kube/listener.ts';
import { serveProbes } from '../runtime/probes.ts';
import { ClusterCache } from './cache.ts';
import { jsonRoutes } from './calls.ts';
import { NodeKeeper } from './keeper.ts';
import { MAX_CALL_BYTES } from './protocol.ts';
import { schedulerRoutes } from './verbs.ts';
import { servePodWebhook } from './webhook-server.ts';

export interface ExtenderOptions {
  /** Where kube-scheduler calls. Must be on loopback. */
  listen: Address;
  /** The pod webhook, and the folder with its tls.crt and tls.key. */
  webhook?: { listen: Address; certDir: string };
  healthProbeBindAddress?: Address;
  /** Called once everything serves, with the ports that were bound. */
  onReady?: (ports: { extender: number; webhook?: number }) => void;
}

/** Runs the extender for the cluster of `connection`. Resolves when `signal` has aborted and everything has stopped. */
export async function runExtender(
  connection: Connection,
  options: ExtenderOptions,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  if (!isLoopback(options.listen)) {
    throw new Error(
      `Will not listen on ${formatAddress(options.listen)}: whoever reaches the extender can bind pods. Use 127.0.0.1, beside the scheduler.`,
    );
  }
  // The cache outlasts the listeners, so that binds under way finish on current facts.
  const following = new AbortController();
  const client = new KubeClient(connection);
  const cache = new ClusterCache(client, log);
  const keeper = new NodeKeeper(client, cache, log, following.signal);
  const listeners: Listener[] = [];
  const opened = (listener: Listener): number => {
    listeners.unshift(listener);
    return listener.port;
  };
  let keeping: Promise<void> | undefined;
  try {
    const { healthProbeBindAddress: probes, webhook: pods } = options;
    if (probes) opened(await serveProbes(probes, () => keeping !== undefined && !signal.aborted));
    const webhook = pods && opened(await servePodWebhook(pods.listen, pods.certDir, log));
    await unlessAborted(
      cache.start(following.signal, (node) => keeper.changed(node)),
      signal,
    );
    const routes = jsonRoutes(schedulerRoutes({ client, cache, keeper, log }), MAX_CALL_BYTES);
    const extender = opened(await listen(createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, routes), options.listen));
    keeping = keeper.run();
    log.info({ extender, webhook }, 'Serving the scheduler extender');
    options.onReady?.({ extender, webhook });
    await aborted(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const listener of listeners) await listener.close();
    following.abort();
    await keeping;
    await client.close();
  }
}

function isLoopback({ host = '' }: Address): boolean {
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}
