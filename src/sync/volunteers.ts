import type { Logger } from 'pino';
import { SYNC_NAME } from '../api/resource-sync.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import { type LeaseObject, Leases } from '../runtime/lease-record.ts';

export interface Volunteer {
  identity: string;
  expiresInMs: number;
}

/** The "berth sync" processes that are alive, by their Leases. One watch serves all clusters. */
export class Volunteers {
  readonly #informer: Informer<LeaseObject>;
  /** By namespace. Time is counted on our own clock, from when we saw the renewal. */
  readonly #held = new Map<string, { identity: string; expires: number }>();

  /** `onChange` is told the namespace in which a process has come or given up, but not of one that just fell silent. */
  constructor(client: KubeClient, log: Logger, onChange: (namespace: string) => void) {
    this.#informer = new Informer(client, Leases, { log, fieldSelector: `metadata.name=${SYNC_NAME}` });
    this.#informer.onChange((next, previous) => {
      const namespace = (next ?? previous)?.metadata.namespace ?? '';
      const before = this.in(namespace)?.identity;
      const { holderIdentity: identity, leaseDurationSeconds = 0 } = next?.spec ?? {};
      if (identity) this.#held.set(namespace, { identity, expires: performance.now() + leaseDurationSeconds * 1000 });
      // Deleting a Lease does not stop its holder, so only a release ends a term early.
      else if (next) this.#held.delete(namespace);
      if (this.in(namespace)?.identity !== before) onChange(namespace);
    });
  }

  start(signal: AbortSignal): Promise<void> {
    return this.#informer.start(signal);
  }

  in(namespace: string): Volunteer | undefined {
    const { identity, expires = 0 } = this.#held.get(namespace) ?? {};
    const expiresInMs = expires - performance.now();
    if (identity && expiresInMs > 0) return { identity, expiresInMs };
    this.#held.delete(namespace);
    return undefined;
  }

  async refresh(namespace: string): Promise<void> {
    await this.#informer.refresh({ namespace, name: SYNC_NAME });
  }
}
