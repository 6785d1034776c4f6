import { join } from 'node:path';
import { BERTH } from '../api/install.ts';
import { renderKubeconfig } from '../documents/kubeconfig.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { requestToken } from '../kube/tokens.ts';
import { issueCertificate } from '../pki/certificates.ts';
import { ensureAuthority, replaceFile, writeKeyPair } from '../pki/store.ts';
import type { WebhookTarget } from './registrations.ts';

export interface Outside {
  /** Where the API server reaches the webhooks. */
  url: string;
  dir: string;
}

const YEAR_SECONDS = 365 * 86_400;

/** Writes what `berth run` needs outside a cluster. The CA is kept, so replicas that already run stay trusted. */
export async function prepareOutside(
  client: KubeClient,
  { server, ca = '' }: Connection,
  namespace: string,
  { url, dir }: Outside,
  report: (line: string) => void,
): Promise<WebhookTarget> {
  const authority = await ensureAuthority(dir, 'ca', 'berth-ca');
  const hosts = [new URL(url).hostname.replace(/^\[|\]$/g, ''), `${BERTH}.${namespace}.svc`];
  await writeKeyPair(
    dir,
    'tls',
    await issueCertificate(authority, { commonName: BERTH, hosts, usages: ['server', 'client'] }),
  );

  const { token, expires } = await requestToken(client, { namespace, name: BERTH }, YEAR_SECONDS);
  await replaceFile(
    join(dir, 'kubeconfig'),
    renderKubeconfig({ name: BERTH, server, ca, user: { token }, namespace }),
    0o600,
  );
  report(
    `Wrote tls.crt, tls.key, ca.crt and kubeconfig to ${dir}. Run init again before ${expires.toISOString().slice(0, 10)}.`,
  );
  return { url, ca: authority.cert };
}
