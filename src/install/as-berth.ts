import { BERTH } from '../api/install.ts';
import { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { hasStatus } from '../kube/errors.ts';
import { requestToken } from '../kube/tokens.ts';
import { waitUntil } from '../kube/wait.ts';

/** The shortest life that the API server grants. */
const TOKEN_SECONDS = 600;
const ROLES_SETTLE_MS = 5000;

/**
 * Runs `write` as Berth's service account, whose writes skip the webhooks: in an upgrade they are registered, and
 * Berth may be down. `write` must be safe to repeat, because a role that was just applied takes a moment to count.
 */
export async function asBerth(
  admin: KubeClient,
  connection: Connection,
  namespace: string,
  write: (client: KubeClient) => Promise<void>,
): Promise<void> {
  const { token } = await requestToken(admin, { namespace, name: BERTH }, TOKEN_SECONDS);
  const client = new KubeClient({ ...connection, cert: undefined, key: undefined, token });
  const settled = performance.now() + ROLES_SETTLE_MS;
  try {
    await waitUntil("Berth's service account may write", async () => {
      try {
        await write(client);
        return true;
      } catch (error) {
        if (hasStatus(error, 401, 403) && performance.now() < settled) return false;
        throw error;
      }
    });
  } finally {
    await client.close();
  }
}
