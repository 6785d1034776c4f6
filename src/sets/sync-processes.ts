import { SYNC_NAME } from '../api/resource-sync.ts';
import { type Cache, named } from '../runtime/cache.ts';
import { Leases } from '../runtime/lease-record.ts';
import { on, type Targets, type Watch } from '../runtime/watch.ts';

export interface SyncProcess {
  identity: string;
  expiresInMs: number;
}

const SyncLeases = named(Leases, { name: SYNC_NAME });

/** The "berth sync" processes that are alive, by their Leases. One watch serves all clusters. */
export class SyncProcesses {
  /** By namespace. Time is counted on our own clock, from when we saw the renewal. */
  readonly #held = new Map<string, { identity: string; expires: number }>();

  constructor(private readonly cache: Cache) {}

  /** `targetsIn` is asked about the namespace in which a process has come or given up, but not of one that just fell silent. */
  watch(targetsIn: (namespace: string) => Targets): Watch {
    return on(SyncLeases, ({ object, next }) => {
      const { namespace = '' } = object.metadata;
      const before = this.in(namespace)?.identity;
      const { holderIdentity: identity, leaseDurationSeconds = 0 } = next?.spec ?? {};
      if (identity) this.#held.set(namespace, { identity, expires: performance.now() + leaseDurationSeconds * 1000 });
      // Deleting a Lease does not stop its holder, so only a release ends a term early.
      else if (next) this.#held.delete(namespace);
      return this.in(namespace)?.identity !== before && targetsIn(namespace);
    });
  }

  in(namespace: string): SyncProcess | undefined {
    const { identity, expires = 0 } = this.#held.get(namespace) ?? {};
    const expiresInMs = expires - performance.now();
    if (identity && expiresInMs > 0) return { identity, expiresInMs };
    this.#held.delete(namespace);
    return undefined;
  }

  async refresh(namespace: string): Promise<void> {
    await this.cache.of(SyncLeases).refresh({ namespace, name: SYNC_NAME });
  }
}
