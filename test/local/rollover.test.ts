import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAuthority } from '../../src/pki/certificates.ts';
import { certificatesIn, isTrustedBy } from '../../src/pki/identity.ts';
import { Rollover } from '../../src/pki/rollover.ts';
import { newIdentity } from '../support/certificates.ts';

const SETTLE = 1000;
const START = Date.now();
const authority = await createAuthority('berth-ca');
const [old, renewed] = [await newIdentity({ authority }), await newIdentity({ authority })];
const [next, stranger] = [await newIdentity(), await newIdentity()];

const seen = (offered, bundle, ms = 0) => ({ offered, bundles: [bundle.map(({ ca }) => ca)], now: START + ms });
const started = () => new Rollover(seen(old, [old]), SETTLE);
const stateAfter = (rollover, ...observation) => {
  rollover.advance(seen(...observation));
  return [rollover.identity.cert, certificatesIn(rollover.identity.ca)];
};

test('a certificate from a trusted CA is served at once', () => {
  expect(stateAfter(started(), renewed, [old], 1)).toEqual([renewed.cert, [old.ca]]);
});

test('a new CA is trusted, then used, and then the old one goes', () => {
  const rollover = started();
  const both = [old.ca, next.ca];
  expect(stateAfter(rollover, next, [old], 60_000)).toEqual([old.cert, both]);
  expect(stateAfter(rollover, next, [old, next], 70_000)).toEqual([old.cert, both]);
  expect(stateAfter(rollover, next, [old, next], 70_999)).toEqual([old.cert, both]);
  expect(stateAfter(rollover, next, [old, next], 71_000)).toEqual([next.cert, both]);
  expect(stateAfter(rollover, next, [old, next], 76_000)).toEqual([next.cert, both]);
  expect(stateAfter(rollover, next, [old, next], 76_001)).toEqual([next.cert, [next.ca]]);
  expect([stateAfter(rollover, next, [old, next], 76_002), rollover.isAtRest]).toEqual([[next.cert, [next.ca]], false]);
  expect([stateAfter(rollover, next, [next], 76_003), rollover.isAtRest]).toEqual([[next.cert, [next.ca]], true]);
});

test('a CA in place of ours is never trusted', () => {
  const rollover = started();
  expect([stateAfter(rollover, old, [stranger], 1), rollover.isAccepted]).toEqual([[old.cert, [old.ca]], false]);
});

test('there is no wait once an injector has dropped the old CA, or the old certificate has expired', () => {
  expect(stateAfter(started(), next, [next], 1)[0]).toBe(next.cert);
  expect(stateAfter(started(), next, [old], 366 * 86_400_000)[0]).toBe(next.cert);
});

test('whoever lags and whoever leads, the API server and both replicas always trust both', () => {
  const tick = fc.integer({ min: 1, max: 6 });
  const property = fc.property(fc.tuple(tick, tick), fc.nat(16), (arrivals, handover) => {
    const replicas = [started(), started()];
    let bundle = [old.ca];
    for (let step = 0; step < 20; step++) {
      const now = START + (step * SETTLE) / 2;
      for (const [i, replica] of replicas.entries())
        replica.advance({ offered: step >= arrivals[i] ? next : old, bundles: [bundle], now });
      for (const trusted of [bundle, ...replicas.map(({ identity }) => certificatesIn(identity.ca))])
        for (const { identity } of replicas) expect(isTrustedBy(trusted, identity.cert)).toBe(true);
      bundle = certificatesIn(replicas[step < handover ? 0 : 1].identity.ca);
    }
    expect(replicas.map(({ identity }) => identity.cert)).toEqual([next.cert, next.cert]);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});
