import type { Logger } from 'pino';
import { BERTH } from '../api/install.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import { REGISTRATION_KINDS, type Registration } from './registrations.ts';

/** Follows Berth's two webhook registrations. A deleted one stays deleted. */
export class StoredRegistrations {
  readonly #watched;

  constructor(
    private readonly client: KubeClient,
    log: Logger,
  ) {
    const options = { log, fieldSelector: `metadata.name=${BERTH}` };
    this.#watched = REGISTRATION_KINDS.map((kind) => ({ kind, informer: new Informer(client, kind, options) }));
  }

  async start(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#watched.map(({ informer }) => informer.start(signal)));
  }

  onChange(signal: AbortSignal, listener: () => void): void {
    for (const { informer } of this.#watched) onAbort(signal, informer.onChange(listener));
  }

  get all(): Registration[] {
    return this.#watched.flatMap(({ informer }) => informer.get(BERTH) ?? []);
  }

  async refresh(timeoutMs: number): Promise<void> {
    await Promise.all(this.#watched.map(({ informer }) => informer.refresh({ name: BERTH }, { timeoutMs })));
  }

  /** Writes what `change` makes of each, unless that is nothing, and returns what it wrote. */
  async update(change: (stored: Registration) => Registration | undefined): Promise<Registration[]> {
    const written: Registration[] = [];
    for (const { kind, informer } of this.#watched) {
      const stored = informer.get(BERTH);
      const changed = stored && change(stored);
      if (!changed) continue;
      try {
        informer.absorb(await this.client.replace(kind, changed));
      } catch (error) {
        await informer.refresh(changed.metadata);
        throw error;
      }
      written.push(changed);
    }
    return written;
  }
}
