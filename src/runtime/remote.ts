import { Deadline, onAbort, unlessAborted } from '../kube/abort.ts';
import { connected, KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { type Context, contextFor } from './context.ts';
import type { Controller } from './controller.ts';
import { scoped } from './task.ts';

/** Makes a few calls to another cluster, and hangs up when they end, take too long, or `leading` aborts. */
export async function visit<T>(
  connection: Connection,
  { timeoutMs, leading }: { timeoutMs: number; leading?: AbortSignal },
  work: (client: KubeClient) => Promise<T>,
): Promise<T> {
  leading?.throwIfAborted();
  const deadline = new Deadline(timeoutMs, leading);
  try {
    return await connected(connection, (client) => unlessAborted(work(client), deadline.signal));
  } catch (error) {
    if (!deadline.signal.aborted || leading?.aborted) throw error;
    throw new Error(`Cannot reach the API server at ${connection.server}: no answer for ${timeoutMs / 1000} s`);
  } finally {
    deadline.end();
  }
}

/** Runs a controller against another cluster, on a connection and a cache that end with it. */
export function runAgainst(
  connection: Connection,
  { log, clock }: Pick<Context, 'log' | 'clock'>,
  parent: AbortSignal,
  run: Controller,
): Promise<void> {
  const client = new KubeClient(connection);
  let closed: Promise<void> | undefined;
  return scoped(parent, (signal) => {
    // Closing fails the calls in flight, so that a cluster that hangs does not hold up a shutdown.
    onAbort(signal, () => {
      closed = client.close();
    });
    return run(contextFor(client, log, signal, clock), signal);
  }).finally(() => closed);
}
