import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { loadIdentity } from '../admission/identity.ts';
import { serveWebhooks } from '../admission/server.ts';
import { BERTH } from '../api/install.ts';
import { Annotation } from '../api/keys.ts';
import { applyLiveConfig, followConfig } from '../install/config-purposes.ts';
import { keepControlPlaneServiceRetired } from '../install/takeover.ts';
import { unlessAborted } from '../kube/abort.ts';
import { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { Lease } from '../kube/lease.ts';
import { type Address, formatAddress, type Listener } from '../kube/listener.ts';
import { serveProbes } from '../kube/probes.ts';
import { type ConfigSources, followConfigMap, readConfig } from '../state/config-sources.ts';
import { followLandscape, type State } from '../state/state.ts';
import { type ControllerOptions, chooseControllers } from './controllers.ts';

export interface ServeOptions extends ControllerOptions, ConfigSources {
  certDir: string;
  listen: Address;
  advertiseHost?: string;
  healthProbeBindAddress?: Address;
  /** Who this replica is in the Lease. A restart under the same identity takes the Lease over at once. */
  identity?: string;
  holdMs?: number;
  /** Called each time this replica wins the Lease. */
  onLeading?: (state: State) => void;
}

/** One replica, as `run` and `dev` start it. Resolves when `signal` has aborted and everything has stopped. */
export async function serve(
  connection: Connection,
  options: ServeOptions,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const { namespace, listen, holdMs } = options;
  const controllers = chooseControllers(options, connection);
  if (options.controllers?.includes('controlplane') ?? true) controllers.push(keepControlPlaneServiceRetired);
  const certificate = await loadIdentity(options.certDir);
  const client = new KubeClient(connection);
  const address = formatAddress({ host: options.advertiseHost ?? reachableAt(listen), port: listen.port });
  // No two live processes can have this identity, because only one can listen there.
  const identity = options.identity ?? `${hostname()}_${address}`;
  const lease = new Lease(client, {
    namespace,
    name: BERTH,
    identity,
    log,
    annotations: { [Annotation.address]: address },
  });

  // Caches and listeners outlast the Lease: until the end, calls are passed to whoever takes it.
  const following = new AbortController();
  const listeners: Listener[] = [];
  let ready = false;
  let configured = false;
  const isReady = (): boolean => {
    ready ||= (lease.leading && configured) || (lease.holder !== undefined && lease.holder.identity !== identity);
    return ready && !signal.aborted;
  };
  try {
    const config = await unlessAborted(readConfig(client, options), signal);
    for (const key of config?.inert ?? []) log.warn(`${key} in the config has no effect.`);
    if (options.healthProbeBindAddress) listeners.push(await serveProbes(options.healthProbeBindAddress, isReady));
    const state = await unlessAborted(followLandscape({ namespace, client, log, holdMs }, following.signal), signal);
    if (config) state.config.load(config);
    if (options.configmapName)
      await unlessAborted(followConfigMap(state, options.configmapName, following.signal), signal);
    listeners.push(await serveWebhooks(listen, certificate, state, lease));
    log.info({ address: formatAddress(listen) }, 'Serving the webhooks');
    await lease.run(signal, async (leading) => {
      // The config's Purposes come first: openMCP's clients give up on a request that is refused.
      if (config)
        await applyLiveConfig(state).catch((err: unknown) => log.warn({ err }, 'Cannot apply the config; will retry'));
      configured = true;
      options.onLeading?.(state);
      await Promise.all(
        [...controllers, ...(config ? [followConfig] : [])].map((controller) => controller(state, leading)),
      );
    });
  } finally {
    for (const listener of listeners.reverse()) await listener.close();
    following.abort();
    await client.close();
  }
}

function reachableAt({ host }: Address): string {
  return host && host !== '0.0.0.0' && host !== '::' ? host : hostname();
}
