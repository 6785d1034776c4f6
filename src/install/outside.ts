import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { BERTH } from '../api/install.ts';
import type { NamespacedName } from '../api/meta.ts';
import { renderKubeconfig } from '../documents/kubeconfig.ts';
import { replaceFile } from '../documents/writer.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { requestToken } from '../kube/tokens.ts';
import { issueCertificate } from '../pki/certificates.ts';
import { ensureAuthority, writeKeyPair } from '../pki/store.ts';

export interface Outside {
  /** Where the API server reaches the webhooks. */
  url: string;
  dir: string;
}

const YEAR_SECONDS = 365 * 86_400;

/** The names under which the API server calls Berth. */
export function servingHosts(namespace: string, outside?: Outside): string[] {
  const service = `${BERTH}.${namespace}.svc`;
  return outside ? [new URL(outside.url).hostname.replace(/^\[|\]$/g, ''), service] : [service];
}

/** Writes `tls.crt`, `tls.key` and `ca.crt`, and returns the CA. That is kept, so replicas that run stay trusted. */
export async function writeCertificate(dir: string, hosts: string[]): Promise<string> {
  const authority = await ensureAuthority(dir, 'ca', 'berth-ca');
  const serving = await issueCertificate(authority, { commonName: BERTH, hosts, usages: ['server', 'client'] });
  await writeKeyPair(dir, 'tls', serving);
  return authority.cert;
}

/** Writes a service account's `kubeconfig`, and returns when its token expires. */
export async function writeKubeconfig(
  client: KubeClient,
  { server, ca = '' }: Connection,
  { namespace, name }: NamespacedName,
  dir: string,
): Promise<Date> {
  const { token, expires } = await requestToken(client, { namespace, name }, YEAR_SECONDS);
  const kubeconfig = renderKubeconfig({ name: BERTH, server, ca, user: { token }, namespace });
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await replaceFile(join(dir, 'kubeconfig'), kubeconfig, 0o600);
  return expires;
}
