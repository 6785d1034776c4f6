import { Deadline, unlessAborted } from '../kube/abort.ts';
import { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';

/** Makes a few calls to another cluster, and hangs up when they end, take too long, or `leading` aborts. */
export async function visit<T>(
  connection: Connection,
  { timeoutMs, leading }: { timeoutMs: number; leading?: AbortSignal },
  work: (client: KubeClient) => Promise<T>,
): Promise<T> {
  leading?.throwIfAborted();
  const client = new KubeClient(connection);
  const deadline = new Deadline(timeoutMs, leading);
  try {
    return await unlessAborted(work(client), deadline.signal);
  } catch (error) {
    if (!deadline.signal.aborted || leading?.aborted) throw error;
    throw new Error(`Cannot reach the API server at ${connection.server}: no answer for ${timeoutMs / 1000} s`);
  } finally {
    deadline.end();
    await client.close();
  }
}
