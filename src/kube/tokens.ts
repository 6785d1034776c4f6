import { z } from 'zod';
import type { NamespacedName } from '../api/meta.ts';
import type { KubeClient } from './client.ts';

const tokenRequest = z.object({ status: z.object({ token: z.string(), expirationTimestamp: z.coerce.date() }) });

/** A token for a service account. The API server may grant less time than was asked for. */
export async function requestToken(
  client: KubeClient,
  account: NamespacedName,
  expirationSeconds: number,
): Promise<{ token: string; expires: Date }> {
  const [namespace, name] = [account.namespace, account.name].map(encodeURIComponent);
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { expirationSeconds } };
  const answer = await client.request('POST', `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, {
    body,
  });
  const { token, expirationTimestamp } = tokenRequest.parse(answer).status;
  return { token, expires: expirationTimestamp };
}
