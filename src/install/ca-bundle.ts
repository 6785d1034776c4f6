import type { Logger } from 'pino';
import { BERTH } from '../api/install.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../kube/informer.ts';
import { countRepair } from '../kube/repairs.ts';
import { certificatesIn } from '../pki/identity.ts';
import { bundlesOf, isInjected, REGISTRATION_KINDS, type Registration, trusting } from './registrations.ts';

/** Follows the `caBundle` of Berth's two registrations, and can repair it. A deleted registration stays deleted. */
export class CaBundles {
  readonly #watched;

  constructor(
    private readonly client: KubeClient,
    private readonly log: Logger,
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

  get all(): string[][] {
    return bundlesOf(this.#stored);
  }

  get areInjected(): boolean {
    return this.#stored.some(isInjected);
  }

  /** Makes `ca` the bundle wherever no injector writes one. Every other field stays as a platform may have set it. */
  async repair(ca: string): Promise<void> {
    const wanted = certificatesIn(ca);
    const isRight = (bundle: string[]): boolean =>
      bundle.length === wanted.length && wanted.every((pem) => bundle.includes(pem));
    for (const { kind, informer } of this.#watched) {
      const stored = informer.get(BERTH);
      if (!stored || isInjected(stored) || bundlesOf([stored]).every(isRight)) continue;
      try {
        informer.absorb(await this.client.replace(kind, trusting(ca, stored)));
      } catch (error) {
        await informer.refresh(stored.metadata);
        throw error;
      }
      countRepair('ca-bundle');
      this.log.info({ kind: kind.kind, authorities: wanted.length }, 'Wrote the caBundle');
    }
  }

  get #stored(): Registration[] {
    return this.#watched.flatMap(({ informer }) => informer.get(BERTH) ?? []);
  }
}

/** For `init`: `ca` beside what is registered, which replicas that still run may need. The holder drops that later. */
export async function besideRegistered(client: KubeClient, ca: string): Promise<string> {
  const stored = await Promise.all(REGISTRATION_KINDS.map((kind) => client.get(kind, { name: BERTH })));
  const registered = bundlesOf(stored.filter((registration) => registration !== undefined)).flat();
  return [...new Set([...registered, ...certificatesIn(ca)])].join('');
}
