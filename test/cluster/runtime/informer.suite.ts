import { expect, test } from 'vitest';
import { keyOf } from '../../../src/api/meta.ts';
import type { KubeClient } from '../../../src/kube/client.ts';
import { Informer, type InformerOptions } from '../../../src/runtime/informer.ts';
import {
  admin,
  ConfigMaps,
  Crds,
  configMap,
  connect,
  gate,
  lifetime,
  log,
  logged,
  namespace,
  newToken,
  plane,
  ref,
  throughProxy,
  warnings,
  widgetCrd,
} from './fixture.ts';

/** `told` has `+name`, `~name` or `-name` for each change after the first list. */
async function follow(client: KubeClient, options: Partial<InformerOptions> = {}) {
  const informer = new Informer(client, ConfigMaps, { log, namespace, ...options });
  const stop = lifetime();
  await informer.start(stop.signal);
  const told: string[] = [];
  informer.onChange((next, previous) => {
    told.push(`${next ? (previous ? '~' : '+') : '-'}${(next ?? previous)?.metadata.name}`);
  });
  return { informer, told, stop };
}

async function followWithStalledWatch(options: Partial<InformerOptions> = {}) {
  const { proxy, client } = await throughProxy();
  const following = await follow(client, options);
  await expect.poll(() => proxy.openWatches).toBe(1);
  proxy.stallWatches();
  return { proxy, ...following };
}

async function newKind() {
  const { kind, crd } = widgetCrd();
  await admin.create(Crds, crd);
  await expect.poll(() => admin.list(kind)).toHaveProperty('items');
  return kind;
}

const create = (name: string, metadata = {}) => admin.create(ConfigMaps, configMap(name, {}, metadata));

export function informerSuite(): void {
  test('fills, then follows what its selector matches, until its signal aborts', async () => {
    const labels = { in: 'yes' };
    await Promise.all([create('a', { labels }), create('outside')]);
    const { proxy, client } = await throughProxy();
    const { informer, told, stop } = await follow(client, { labelSelector: 'in=yes' });
    expect(informer.values()).toMatchObject([{ kind: 'ConfigMap', metadata: { name: 'a' } }]);

    // Large enough to arrive in many chunks, some of which end inside a character.
    const data = { text: '€'.repeat(200_000) };
    await admin.create(ConfigMaps, configMap('b', data, { labels }));
    await admin.patch(ConfigMaps, ref('outside'), { data: { x: '1' } });
    await admin.patch(ConfigMaps, ref('a'), { data: { x: '1' } });
    await admin.delete(ConfigMaps, ref('a'));
    await expect.poll(() => told).toEqual(['+b', '~a', '-a']);
    expect(informer.get(keyOf(ref('b')))?.data).toEqual(data);
    expect(informer.get(keyOf(ref('b')))?.metadata).not.toHaveProperty('managedFields');

    stop.abort();
    await expect.poll(() => proxy.openWatches).toBe(0);
  });

  test('every handler sees every change in order, though one throws, one writes through and one leaves', async () => {
    const { informer } = await followWithStalledWatch();
    const [a, b] = [await create('a'), await create('b')];
    const seen: string[] = [];
    const leave = informer.onChange(() => {
      leave();
      informer.absorb(b);
      throw new Error('a bug');
    });
    for (const id of [1, 2]) informer.onChange((next) => seen.push(`${next?.metadata.name}${id}`));
    informer.absorb(a);
    expect(seen).toEqual(['a1', 'a2', 'b1', 'b2']);
    expect(warnings()).toMatchObject([{ msg: 'A change handler failed' }]);
  });

  test('start rejects on what no retry cures, and on abort', async () => {
    const start = (client: KubeClient, kind = ConfigMaps, options = {}, { signal } = lifetime()) =>
      new Informer(client, kind, { log, ...options }).start(signal);
    const as = (token: string) => connect({ server: plane.url, ca: plane.ca, token });
    await expect(start(admin, ConfigMaps, { labelSelector: '=' })).rejects.toMatchObject({ status: 400 });
    await expect(start(as('wrong'))).rejects.toMatchObject({ status: 401 });
    await expect(start(as(await newToken('robot')))).rejects.toMatchObject({ status: 403 });
    await expect(start(admin, widgetCrd().kind)).rejects.toMatchObject({ status: 404 });

    const { proxy, client } = await throughProxy();
    const stop = lifetime();
    proxy.before = (call) => (proxy.calls.length === 3 ? stop.abort() : call.refuse(503, 'ServiceUnavailable'));
    await expect(start(client, ConfigMaps, {}, stop)).rejects.toMatchObject({ name: 'AbortError' });
  });

  test('follows a new CRD whose watches are throttled, without listing again', async () => {
    const kind = await newKind();
    const { proxy, client } = await throughProxy();
    proxy.before = (call) =>
      call.isWatch && proxy.calls.length < 10 && call.refuse(429, 'Slow', { 'retry-after': '0' });
    const informer = new Informer(client, kind, { log });
    await informer.start(lifetime().signal);
    const lists = proxy.lists.length;
    await admin.create(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: 'a' } });
    await expect.poll(() => informer.get('a')).toBeDefined();
    expect(proxy.lists).toHaveLength(lists);
  });

  test('lists again after a 410', async () => {
    // The server remembers no change of a new kind from before its CRD.
    const kind = await newKind();
    const { proxy, client } = await throughProxy();
    const expired = () => logged.some(({ error }) => error?.includes('too old resource version'));
    proxy.before = (call) => call.isWatch && !expired() && call.url.searchParams.set('resourceVersion', '1');
    await new Informer(client, kind, { log }).start(lifetime().signal);
    const lists = proxy.lists.length;
    await expect.poll(expired).toBe(true);
    await expect.poll(() => [proxy.lists.length, proxy.openWatches]).toEqual([lists + 1, 1]);
  });

  test('resumes a quiet watch that the server ends on time, without listing again', async () => {
    const { proxy, client } = await throughProxy();
    const { told } = await follow(client, { silenceMs: 3_900 });
    await expect.poll(() => proxy.calls.filter((call) => call.isWatch).length).toBeGreaterThan(1);
    await create('a');
    await expect.poll(() => told).toEqual(['+a']);
    expect(proxy.lists).toHaveLength(1);
  });

  test('catches up after a silent stream, and tells of a recreated object as delete and add', async () => {
    await create('a');
    const { proxy, told } = await followWithStalledWatch({ silenceMs: 1_500 });
    const written = gate();
    proxy.before = () => written.opened;
    await admin.delete(ConfigMaps, ref('a'));
    await create('a');
    written.open();
    await expect.poll(() => told).toEqual(['-a', '+a']);
  });

  test('shows its own writes at once and only once, down to the last finalizer', async () => {
    const { proxy, client } = await throughProxy();
    const written = gate();
    proxy.before = (call) => call.isWatch && written.opened;
    const { informer, told } = await follow(client);
    informer.absorb(await create('a', { finalizers: ['example.com/keep'] }));
    await admin.delete(ConfigMaps, ref('a'));
    expect(await informer.refresh(ref('a'))).toHaveProperty('metadata.deletionTimestamp');
    informer.absorb(await admin.patch(ConfigMaps, ref('a'), { metadata: { finalizers: null } }));
    informer.absorb(await create('elsewhere', { namespace: 'default' }));
    expect(told).toEqual(['+a', '~a', '-a']);

    await create('last');
    written.open();
    await expect.poll(() => told).toEqual(['+a', '~a', '-a', '+last']);
  });

  test('a 404 drops the copy cached when the read began, and no later one', async () => {
    await Promise.all([create('a'), create('b')]);
    const { proxy, informer, told } = await followWithStalledWatch();
    await Promise.all([admin.delete(ConfigMaps, ref('a')), admin.delete(ConfigMaps, ref('b'))]);
    expect(await informer.refresh(ref('a'))).toBeUndefined();
    proxy.after = async () => informer.absorb(await create('b'));
    expect(await informer.refresh(ref('b'))).toBeUndefined();
    expect(told).toEqual(['-a', '-b', '+b']);
  });

  test('lists again when a watch ends early, and keeps a write made during that list', async () => {
    const { proxy, informer, told } = await followWithStalledWatch();
    await create('missed');
    proxy.after = async (call) => call.isWatch || informer.absorb(await create('written'));
    proxy.endWatches();
    await expect.poll(() => told).toEqual(['+written', '+missed']);
  });

  test('survives a restart of the API server', async () => {
    await create('a');
    const { told } = await follow(admin);
    await plane.restartApiServer();
    await create('b');
    await expect.poll(() => told).toEqual(['+b']);
  });
}
