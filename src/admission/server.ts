import { createServer } from 'node:https';
import { KEEP_ALIVE_MS } from '../kube/admission.ts';
import { type Address, type Listener, listen } from '../kube/listener.ts';
import { Holder } from './holder.ts';
import { type Admission, admissionRoutes } from './routes.ts';

/** The API server dials spare connections. Until their first call they fall under `headersTimeout`, whose 408 would fail it. */
const TIMEOUTS = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: KEEP_ALIVE_MS };

export async function serveWebhooks(address: Address, admission: Admission): Promise<Listener> {
  const { identity, lease, state } = admission;
  const holder = new Holder(lease, identity, state.log);
  const app = admissionRoutes(admission, holder);
  const server = createServer(
    // The API server shows no certificate. Replicas do, and their routes insist on it.
    { ...identity.current, requestCert: true, rejectUnauthorized: false, ...TIMEOUTS },
    app,
  );
  identity.onChange(() => server.setSecureContext(identity.current));
  const listener = await listen(server, address);
  return {
    port: listener.port,
    async close(): Promise<void> {
      await listener.close();
      await holder.close();
    },
  };
}
