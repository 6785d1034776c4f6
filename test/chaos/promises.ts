import { setTimeout as sleep } from 'node:timers/promises';
import { Annotation } from '../../src/api/keys.ts';
import { keyOf } from '../../src/api/meta.ts';
import { answerOf, claimsOf } from '../support/placement.ts';
import { SHARED, type Tenants } from './tenants.ts';
import type { Witness } from './witness.ts';

// These judge with arithmetic of their own, and with none of Berth's rules.

/** What `owed` still reports when the time is up. */
export async function unfinished(ms: number, owed: () => Promise<string[]>): Promise<string[]> {
  const deadline = performance.now() + ms;
  for (;;) {
    const lines = await owed();
    if (lines.length === 0 || performance.now() > deadline) return lines;
    await sleep(500);
  }
}

/** The first, third and fourth promise, for every version of every Cluster; and that a grant is for good. */
export function brokenPromises(tenants: Tenants, witness: Witness): string[] {
  const broken = new Set(tenants.refusals.map((message) => `Refused without cause: ${message}`));
  const requestOf = (uid) => (tenants.stored.get(uid) ?? witness.requests.get(uid))?.object;
  const roomy = witness.clusters.find(({ spec }) => spec.purposes.includes('roomy'));

  for (const cluster of witness.clusters) {
    const { metadata, spec } = cluster;
    const must = (holds, otherwise) => holds || broken.add(`Cluster ${keyOf(metadata)} ${otherwise}`);
    const holders = claimsOf(cluster).map(requestOf).filter(Boolean);
    const [purpose] = spec.purposes;
    const reservedFor = metadata.annotations?.[Annotation.reservedFor];

    must(holders.length === claimsOf(cluster).length, 'has a claim of a request that was never stored');
    must(!reservedFor?.includes('/never-'), 'was made for a request that was never stored');
    must(spec.purposes.length === 1 && holders.every((one) => one.spec.purpose === purpose), 'mixes purposes');
    if (purpose === 'roomy') {
      must(metadata.uid === roomy.metadata.uid, 'was not needed');
    } else if (purpose.startsWith('solo')) {
      must(
        holders.every((one) => keyOf(one.metadata) === reservedFor),
        'is Exclusive, and went to another request',
      );
    } else {
      const cpu = holders.reduce((sum, one) => sum + one.spec.requirements.resources.cpu, 0);
      must(holders.length <= SHARED.tenants, `has ${holders.length} tenants`);
      must(cpu <= SHARED.cpu, `has granted ${cpu} cpu`);
    }
  }
  for (const { object, grants } of witness.requests.values())
    if (grants.size > 1) broken.add(`${object.metadata.name} was granted ${[...grants].join(' and ')}`);
  return [...broken];
}

/** The second promise. A leader that took over with stalled watches has not seen the change until the stall ends. */
export function movedAnswers(tenants: Tenants, witness: Witness, stalls) {
  const result = { kept: 0, excused: 0, broken: [] as string[] };
  for (const [uid, { object, sentAt }] of tenants.stored) {
    const { grants = [], grantedAt } = witness.requests.get(uid) ?? {};
    const [answer, [granted]] = [answerOf(object), grants];
    if (!answer || !granted) continue;
    const since = stalls.find(({ from, until }) => from <= sentAt && sentAt <= until)?.from ?? sentAt;
    if (answer === granted) result.kept++;
    else if ([...witness.terms].some((began) => since <= began && began <= grantedAt)) result.excused++;
    else result.broken.push(`${object.metadata.name} was told ${answer} and got ${granted}, under one leader`);
  }
  return result;
}
