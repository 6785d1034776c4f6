import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { messageOf } from './errors.ts';

export interface Address {
  /** Undefined is every interface. */
  host?: string;
  port: number;
}

export interface Listener {
  port: number;
  /** Lets calls in flight finish, for as long as the API server would wait for them. */
  close(): Promise<void>;
}

const DRAIN_MS = 3000;

export function formatAddress({ host = '', port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export async function listen(server: Server, address: Address): Promise<Listener> {
  await once(server.listen(address.port, address.host), 'listening').catch((error: unknown) => {
    throw new Error(
      `Cannot listen on ${formatAddress(address)} (${messageOf(error)}). Free it, or choose another address.`,
    );
  });
  return {
    port: (server.address() as AddressInfo).port,
    async close(): Promise<void> {
      const closed = once(server.close(), 'close');
      // A connection that was busy a moment ago stays open after its answer, and `close` does not look again.
      const idle = setInterval(() => server.closeIdleConnections(), 20);
      const late = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await closed;
      clearInterval(idle);
      clearTimeout(late);
    },
  };
}
