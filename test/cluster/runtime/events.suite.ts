import { expect, onTestFinished, test, vi } from 'vitest';
import { EventRecorder, Events } from '../../../src/runtime/events.ts';
import { admin, ConfigMaps, configMap, log, logged, namespace, plane, throughProxy, warnings } from './fixture.ts';

const recorderOn = (client = admin) => new EventRecorder(client, { component: 'berth', log });
const placed = (message: string) => ({ type: 'Normal', reason: 'Placed', message }) as const;
const messages = async () => (await admin.list(Events, { namespace })).items.map(({ message }) => message).sort();

export function eventsSuite(): void {
  test('kubectl shows events on the longest name and on a cluster-scoped object', async () => {
    const name = `${'a'.repeat(199)}.${'b'.repeat(53)}`;
    const type = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
    const ClusterRoles = { ...type, plural: 'clusterroles', namespaced: false };
    const Nodes = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };
    const recorder = recorderOn();
    recorder.record(await admin.create(ConfigMaps, configMap(name)), placed('on a long name'));
    recorder.record(
      await admin.create(Nodes, { apiVersion: 'v1', kind: 'Node', metadata: { name: 'n' } }),
      placed('on a node'),
    );
    recorder.record(await admin.create(ClusterRoles, { ...type, metadata: { name: 'Berth:' } }), placed('on a role'));
    await recorder.flush();

    const kubectl = async (...args: string[]) => (await plane.kubectl(args)).stdout;
    expect(await kubectl('describe', 'configmap', name, '-n', namespace)).toMatch(
      /Placed +\d+s +berth +on a long name/,
    );
    expect(await kubectl('describe', 'node', 'n')).toMatch(/Placed +\d+s +berth +on a node/);
    expect(await kubectl('get', 'events', '-n', 'default')).toMatch(/Placed +clusterrole\/Berth: +on a role/);
  });

  test('cuts a long message between characters', async () => {
    const recorder = recorderOn();
    recorder.record(configMap('a'), placed('🚢'.repeat(1_000_000)));
    await recorder.flush();
    expect(await messages()).toEqual([`${'🚢'.repeat(255)}...`]);
  });

  test('writes a repeat only for a new object, or after some minutes', async () => {
    const recorder = recorderOn();
    const record = (uid: string, message: string) => recorder.record(configMap('a', {}, { uid }), placed(message));
    for (const message of ['x', 'y', 'x']) record('1', message);
    record('2', 'y');
    await recorder.flush();
    expect(await messages()).toEqual(['x', 'y', 'y']);

    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 6 * 60_000);
    onTestFinished(() => clock.mockRestore());
    record('1', 'x');
    clock.mockRestore();
    await recorder.flush();
    expect(await messages()).toEqual(['x', 'x', 'y', 'y']);
  });

  test('a failed write is logged, and does not count as written', async () => {
    const { proxy, client } = await throughProxy();
    proxy.before = (call) => proxy.calls.length === 1 && call.refuse(500, 'InternalError');
    const recorder = recorderOn(client);
    for (const _ of [1, 2]) {
      recorder.record(configMap('a'), placed('x'));
      await recorder.flush();
    }
    expect(await messages()).toEqual(['x']);
    expect(warnings()).toMatchObject([{ error: 'InternalError' }]);
  });

  test('drops what its backlog cannot hold', async () => {
    const { client } = await throughProxy();
    const recorder = recorderOn(client);
    for (let i = 0; i < 1_010; i++) recorder.record(configMap('a'), placed(String(i)));
    expect(logged.filter(({ msg }) => msg.startsWith('Dropped'))).toHaveLength(10);
    await client.close();
    await recorder.flush();
  });
}
