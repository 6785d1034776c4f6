import { createServer } from 'node:http';
import { type Address, type Listener, listen } from '../kube/listener.ts';

/** Serves the kubelet's probes: `/healthz` while the process runs, and `/readyz` while it can do its work. */
export function serveProbes(address: Address, isReady: () => boolean): Promise<Listener> {
  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0];
    if (path === '/healthz' || (path === '/readyz' && isReady())) response.end('ok\n');
    else if (path === '/readyz') response.writeHead(503).end('not ready\n');
    else response.writeHead(404).end('Try /healthz or /readyz.\n');
  });
  return listen(server, address);
}
