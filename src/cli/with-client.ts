import { KubeClient } from '../kube/client.ts';
import { type ConnectionOptions, loadConnection } from '../kube/connection.ts';

/** For a verb that makes a few calls and ends. */
export async function withClient<T>(flags: ConnectionOptions, work: (client: KubeClient) => Promise<T>): Promise<T> {
  const client = new KubeClient(await loadConnection(flags));
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}
