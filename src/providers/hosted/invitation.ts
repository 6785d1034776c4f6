import { randomInt } from 'node:crypto';
import { Secrets, secretData } from '../../api/core.ts';
import { headOf, type Metadata } from '../../api/meta.ts';
import type { TokenAccess } from '../../api/rights.ts';
import { connected } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { shellWord } from '../../landscape/phrases.ts';
import { publicKeyPin } from '../../pki/public-key-pin.ts';

const namespace = 'kube-system';

/** All that `invite` needs in the cluster. */
export const INVITING: TokenAccess = {
  permissions: [{ namespace, rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['create'] }] }],
};

/** What `berth join -o json` prints. Fields may be added, never removed. */
export interface Invitation {
  token: string;
  expires: string;
  command: string;
}

/** Stores a bootstrap token, with which machines can join the cluster as nodes until it expires. */
export async function invite(cluster: Connection, ttlMs: number, marks: Partial<Metadata> = {}): Promise<Invitation> {
  if (!cluster.ca) throw new Error("The cluster's kubeconfig names no CA, so a node could not recognise the cluster.");
  const pin = publicKeyPin(cluster.ca);
  const [id, secret] = [randomWord(6), randomWord(16)];
  const expires = new Date(Date.now() + ttlMs).toISOString().replace(/\.\d+/, '');
  await connected(cluster, (client) =>
    client.create(Secrets, {
      ...headOf(Secrets, { ...marks, namespace, name: `bootstrap-token-${id}` }),
      type: 'bootstrap.kubernetes.io/token',
      data: secretData({
        'token-id': id,
        'token-secret': secret,
        expiration: expires,
        description: 'Made by "berth join".',
        'usage-bootstrap-authentication': 'true',
        'usage-bootstrap-signing': 'true',
        // A cluster that kubeadm built lets only this group join.
        'auth-extra-groups': 'system:bootstrappers:kubeadm:default-node-token',
      }),
    }),
  );

  const token = `${id}.${secret}`;
  const { hostname, port } = new URL(cluster.server);
  const endpoint = shellWord(`${hostname}:${port || 443}`);
  return { token, expires, command: `kubeadm join ${endpoint} --token ${token} --discovery-token-ca-cert-hash ${pin}` };
}

function randomWord(length: number): string {
  return Array.from({ length }, () => randomInt(36).toString(36)).join('');
}
