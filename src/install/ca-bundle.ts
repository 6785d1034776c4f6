import type { Logger } from 'pino';
import { certificatesIn } from '../pki/identity.ts';
import { countRepair } from '../runtime/repairs.ts';
import { bundlesOf, isInjected, type Registration, trusting } from './registrations.ts';
import type { StoredRegistrations } from './stored-registrations.ts';

/** Makes `ca` the `caBundle` wherever no injector writes one. Every other field stays as a platform may have set it. */
export async function repairBundles(registrations: StoredRegistrations, ca: string, log: Logger): Promise<void> {
  const wanted = certificatesIn(ca);
  const isRight = (bundle: string[]): boolean =>
    bundle.length === wanted.length && wanted.every((pem) => bundle.includes(pem));
  const repaired = await registrations.update((stored) =>
    isInjected(stored) || bundlesOf([stored]).every(isRight) ? undefined : trusting(ca, stored),
  );
  for (const { kind } of repaired) {
    countRepair('ca-bundle');
    log.info({ kind, authorities: wanted.length }, 'Wrote the caBundle');
  }
}

/** For `init`: `ca` beside what is registered, which replicas that still run may need. The holder drops that later. */
export function besideRegistered(stored: Registration[], ca: string): string {
  return [...new Set([...bundlesOf(stored).flat(), ...certificatesIn(ca)])].join('');
}
