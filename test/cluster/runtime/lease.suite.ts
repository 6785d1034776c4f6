import { expect, onTestFinished, test, vi } from 'vitest';
import { aborted } from '../../../src/kube/abort.ts';
import type { KubeClient } from '../../../src/kube/client.ts';
import { Lease, type LeaseOptions } from '../../../src/runtime/lease.ts';
import { Leases } from '../../../src/runtime/lease-record.ts';
import { admin, connect, forever, gate, log, namespace, newToken, plane, ref, throughProxy } from './fixture.ts';

/** Longer than any test, so that only the mechanism under test can move the Lease. */
const NEVER = { durationMs: 900_000, renewDeadlineMs: 600_000, retryMs: 300_000 };
const RENEWING = { ...NEVER, retryMs: 50 };

interface Campaign extends Partial<LeaseOptions> {
  client?: KubeClient;
  lead?: (leading: AbortSignal) => Promise<void>;
}

function campaign(identity: string, { client = admin, lead = aborted, ...options }: Campaign = {}) {
  const annotations = { [`example.com/${identity}`]: 'here' };
  const lease = new Lease(client, { namespace, name: 'lock', identity, log, annotations, ...NEVER, ...options });
  const stopping = new AbortController();
  const terms: AbortSignal[] = [];
  const ended = lease.run(stopping.signal, (leading) => {
    terms.push(leading);
    return lead(leading);
  });
  const stop = () => {
    stopping.abort();
    return ended;
  };
  onTestFinished(() => stop().catch(() => {}));
  return { lease, terms, ended, stop };
}

async function leader(identity: string, options?: Campaign) {
  const candidate = campaign(identity, options);
  await expect.poll(() => candidate.terms).not.toEqual([]);
  return candidate;
}

async function follower(identity: string, options?: Campaign) {
  const candidate = campaign(identity, options);
  await expect.poll(() => candidate.lease.holder).toBeDefined();
  return candidate;
}

const stored = async () => (await admin.get(Leases, ref('lock')))?.spec;

async function renewals(count: number) {
  const times = new Set<unknown>();
  await expect.poll(async () => times.add((await stored())?.renewTime).size).toBeGreaterThan(count);
}

export function leaseSuite(): void {
  test('of candidates that start together one leads, and all know which', async () => {
    const identities = ['a', 'b', 'c'];
    const all = identities.map((identity) => campaign(identity, RENEWING));
    await renewals(3);
    const winner = (await stored())?.holderIdentity;
    const holder = { identity: winner, annotations: { [`example.com/${winner}`]: 'here' } };
    await expect.poll(() => all.map(({ lease }) => lease.holder)).toEqual([holder, holder, holder]);
    expect(all.map(({ terms }) => terms.length)).toEqual(identities.map((identity) => Number(identity === winner)));
  });

  test('a leader that stops renews until its work has ended, then hands over without a wait', async () => {
    const windDown = gate();
    const a = await leader('a', { ...RENEWING, lead: () => windDown.opened });
    const b = await follower('b');
    const stopped = a.stop();
    expect([a.lease.leading, a.terms[0]?.aborted]).toEqual([false, true]);
    await renewals(2);
    expect(b.terms).toEqual([]);
    windDown.open();
    await stopped;
    await expect.poll(() => b.lease.leading).toBe(true);
    expect(b.lease.holder).toEqual({ identity: 'b', annotations: { 'example.com/b': 'here' } });
    expect(await stored()).toMatchObject({ holderIdentity: 'b', leaseTransitions: 1 });
  });

  test('a leader that is cut off stops before another starts, and campaigns again', async () => {
    const { proxy, client } = await throughProxy();
    const a = await leader('a', { client, durationMs: 2_000, renewDeadlineMs: 1_000, retryMs: 50 });
    const reconnected = gate();
    proxy.before = () => reconnected.opened;
    proxy.stallWatches();
    let overlapped: boolean | undefined;
    const lead = async () => {
      overlapped = a.lease.leading || a.terms.some((term) => !term.aborted);
    };
    const b = await leader('b', { lead });
    expect(overlapped).toBe(false);
    await expect.poll(() => a.lease.holder?.identity).not.toBe('a');

    const terms = a.terms.length;
    reconnected.open();
    proxy.endWatches();
    await b.stop();
    await expect.poll(() => a.terms.length).toBeGreaterThan(terms);
  });

  test('each renewal moves the deadline', async () => {
    const { lease, terms } = await leader('a', RENEWING);
    const clock = vi.spyOn(performance, 'now');
    onTestFinished(() => clock.mockRestore());
    for (const _ of [1, 2]) {
      clock.mockReturnValue(performance.now() + NEVER.renewDeadlineMs * 0.6);
      await renewals(3);
    }
    expect([lease.leading, terms.length]).toEqual([true, 1]);
  });

  test('is not leading past the deadline, even before any timer has fired', async () => {
    const { lease, terms } = await leader('a');
    expect(lease.leading).toBe(true);
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + NEVER.renewDeadlineMs);
    const { leading } = lease;
    clock.mockRestore();
    expect([leading, terms[0]?.aborted]).toEqual([false, false]);
  });

  test("judges expiry by its own clock, not by the holder's", async () => {
    const spec = { holderIdentity: 'skewed', leaseDurationSeconds: 900, renewTime: '2001-01-01T00:00:00.000000Z' };
    await admin.create(Leases, { apiVersion: Leases.apiVersion, kind: Leases.kind, metadata: ref('lock'), spec });
    const a = await follower('a');
    expect(a.lease.holder?.identity).toBe('skewed');
    const ahead = { leaseDurationSeconds: 1, renewTime: '2101-01-01T00:00:00.000000Z' };
    await admin.patch(Leases, ref('lock'), { spec: ahead });
    await expect.poll(() => a.lease.leading).toBe(true);
  });

  test('a new process with the same identity takes over at once, and the old one does not fight back', async () => {
    const old = await leader('a', RENEWING);
    const restarted = await leader('a', RENEWING);
    await expect.poll(() => old.terms[0]?.aborted).toBe(true);
    await renewals(3);
    await old.stop();
    await renewals(2);
    expect([old.terms.length, restarted.terms.length, restarted.lease.leading]).toEqual([1, 1, true]);
  });

  test('keeps its term when the Lease is edited or deleted', async () => {
    const a = await leader('a', RENEWING);
    const b = await follower('b');
    await admin.patch(Leases, ref('lock'), { metadata: { labels: { edited: 'yes' } } });
    await renewals(2);
    await admin.delete(Leases, ref('lock'));
    await renewals(2);
    expect([a.terms.length, a.lease.leading, b.terms.length]).toEqual([1, true, 0]);
  });

  test('gives up a Lease that it won without hearing so', async () => {
    const { proxy, client } = await throughProxy();
    proxy.after = (call) => call.method === 'POST' && forever();
    const a = await follower('a', { client });
    await a.stop();
    expect(a.terms).toEqual([]);
    expect(await stored()).not.toHaveProperty('holderIdentity');
  });

  test('when lead rejects, it gives the Lease up and rejects', async () => {
    const { ended } = campaign('a', { lead: () => Promise.reject(new Error('broken')) });
    await expect(ended).rejects.toThrow('broken');
    expect(await stored()).not.toHaveProperty('holderIdentity');
  });

  test('lead may end by rejecting with the abort', async () => {
    const a = await leader('a', { lead: (leading) => aborted(leading).then(() => leading.throwIfAborted()) });
    await expect(a.stop()).resolves.toBeUndefined();
  });

  test('rejects when it may not read the Lease', async () => {
    const client = connect({ server: plane.url, ca: plane.ca, token: await newToken('robot') });
    await expect(campaign('a', { client }).ended).rejects.toMatchObject({ status: 403 });
  });
}
