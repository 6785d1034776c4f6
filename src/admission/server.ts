import { createServer } from 'node:https';
import type { Lease } from '../kube/lease.ts';
import { type Address, type Listener, listen } from '../kube/listener.ts';
import type { State } from '../state/state.ts';
import { Holder } from './holder.ts';
import type { Identity } from './identity.ts';
import { admissionRoutes } from './routes.ts';

/** The API server closes idle connections after 90 s. Closing them sooner races with its next call. */
const KEEP_ALIVE_MS = 120_000;

export async function serveWebhooks(
  address: Address,
  identity: Identity,
  state: State,
  lease: Lease,
): Promise<Listener> {
  const holder = new Holder(lease, identity, state.log);
  const server = createServer(
    // The API server shows no certificate. Replicas do, and their routes insist on it.
    { ...identity, requestCert: true, rejectUnauthorized: false, keepAliveTimeout: KEEP_ALIVE_MS },
    admissionRoutes({ state, lease, holder, identity }),
  );
  const listener = await listen(server, address);
  return {
    port: listener.port,
    async close(): Promise<void> {
      await listener.close();
      await holder.close();
    },
  };
}
