import type { Logger } from 'pino';
import { Agent } from 'undici';
import { Annotation } from '../api/keys.ts';
import { Deadline, unlessAborted } from '../kube/abort.ts';
import { messageOf } from '../kube/errors.ts';
import type { Lease } from '../kube/lease.ts';
import { type Identity, isReplica } from './identity.ts';

/** Leaves time to answer without the holder before the API server's 3 s are over. */
const TIMEOUT_MS = 2200;

/** The way to the replica that holds the Lease. Only it knows the holds and the writes just admitted. */
export class Holder {
  readonly #agent: Agent;

  constructor(
    private readonly lease: Lease,
    identity: Identity,
    private readonly log: Logger,
  ) {
    this.#agent = new Agent({
      connections: 32,
      keepAliveTimeout: 60_000,
      connect: {
        ...identity,
        checkServerIdentity: (_host, peer) =>
          isReplica(identity, peer) ? undefined : new Error('not a Berth replica'),
      },
    });
  }

  /** The holder's own reply to a review, or undefined if no holder is in reach. */
  async ask(path: string, review: unknown): Promise<string | undefined> {
    const address = this.lease.holder?.annotations[Annotation.address];
    if (!address) return undefined;
    const deadline = new Deadline(TIMEOUT_MS);
    try {
      const { statusCode, body } = await unlessAborted(
        this.#agent.request({
          origin: `https://${address}`,
          path,
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify(review),
          signal: deadline.signal,
        }),
        deadline.signal,
      );
      const reply = await body.text();
      if (statusCode === 200) return reply;
      throw new Error(`HTTP ${statusCode}: ${reply.trim()}`);
    } catch (error) {
      this.log.warn({ address, error: messageOf(error) }, 'Cannot reach the Lease holder');
      return undefined;
    } finally {
      deadline.end();
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
