import { BERTH } from '../api/install.ts';
import { onAbort } from '../kube/abort.ts';
import { type Cache, named } from '../runtime/cache.ts';
import { REGISTRATION_KINDS, type Registration } from './registrations.ts';

const KINDS = REGISTRATION_KINDS.map((kind) => named(kind, { name: BERTH }));

/** Berth's two webhook registrations, as the cache shows them. A deleted one stays deleted. */
export class StoredRegistrations {
  constructor(private readonly cache: Cache) {}

  filled(): Promise<void> {
    return this.cache.filled(...KINDS);
  }

  onChange(signal: AbortSignal, listener: () => void): void {
    for (const kind of KINDS) onAbort(signal, this.cache.of(kind).onChange(listener));
  }

  get all(): Registration[] {
    return KINDS.flatMap((kind) => this.cache.of(kind).get(BERTH) ?? []);
  }

  async refresh(timeoutMs: number): Promise<void> {
    await Promise.all(KINDS.map((kind) => this.cache.of(kind).refresh({ name: BERTH }, { timeoutMs })));
  }

  /** Writes what `change` makes of each, unless that is nothing, and returns what it wrote. */
  async update(change: (stored: Registration) => Registration | undefined): Promise<Registration[]> {
    const written: Registration[] = [];
    for (const kind of KINDS) {
      const stored = this.cache.of(kind).get(BERTH);
      const changed = stored && change(stored);
      if (changed) written.push(await this.cache.replace(kind, changed));
    }
    return written;
  }
}
