import { createHash } from 'node:crypto';
import { authenticationConfig } from '../access/model/issuers.ts';
import type { OidcAccess } from '../api/rights.ts';
import type { Connection } from '../kube/connection.ts';
import { visit } from '../runtime/remote.ts';

const TIMEOUT_MS = 10_000;

export function authenticationText(issuers: OidcAccess[]): string {
  return JSON.stringify(authenticationConfig(issuers), null, 2);
}

/** Whether the API server works with this text of its `--authentication-config`. A metric is the only place where it tells. */
export async function hasLoaded(text: string, connection: Connection): Promise<boolean> {
  const metrics = await visit(connection, { timeoutMs: TIMEOUT_MS }, (client) =>
    client.request('GET', '/metrics', { accept: 'text/plain' }),
  );
  return String(metrics).includes(`hash="sha256:${createHash('sha256').update(text).digest('hex')}"`);
}
