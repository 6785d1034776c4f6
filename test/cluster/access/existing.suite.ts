import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { expect, test, vi } from 'vitest';
import { MADE_FOR, markOf } from '../../../src/access/model/rbac.ts';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Clusters } from '../../../src/api/cluster.ts';
import { Secrets, secretData } from '../../../src/api/core.ts';
import { ClusterRoleBindings } from '../../../src/api/rbac.ts';
import { renderKubeconfig } from '../../../src/documents/kubeconfig.ts';
import { Events } from '../../../src/runtime/events.ts';
import { cluster } from '../../support/objects.ts';
import { access, onCluster, secret } from './fixture.ts';
import { adminKubeconfig, clusterReason, condition, get, grantOf, landscape, register } from './shared-landscape.ts';

export function existingSuite() {
  const edited = (edit) => {
    const config = load(adminKubeconfig);
    edit({ user: config.users[0].user, cluster: config.clusters[0].cluster });
    return dump(config);
  };

  test('whose kubeconfig has exec is refused with nothing run, and is Ready once the Secret is mended', async () => {
    const trace = join(landscape.plane.dir, 'ran');
    await register(
      'mended',
      edited(({ user }) => Object.assign(user, { exec: { command: 'touch', args: [trace] } })),
    );
    await expect
      .poll(() => condition(Clusters, 'mended'))
      .toMatchObject({
        reason: 'NoCredentials',
        message: expect.stringContaining('users[0].user.exec: is not allowed'),
      });
    expect(existsSync(trace)).toBe(false);
    await landscape.patch(Secrets, 'mended', { data: secretData({ kubeconfig: adminKubeconfig }) });
    await expect.poll(() => clusterReason('mended')).toBe('Reachable');
    expect((await landscape.get(Clusters, 'mended')).metadata.finalizers).toBeUndefined();
  });

  test('whose credentials are refused is not Ready', async () => {
    const { url: server, ca } = landscape.plane;
    await register('expired', renderKubeconfig({ name: 'expired', server, ca, user: { token: 'expired' } }));
    await expect.poll(() => clusterReason('expired')).toBe('CredentialsRefused');
  });

  test('that never answers delays no other', async () => {
    const sockets = [];
    const silent = createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const kubeconfig = edited(({ cluster }) =>
      Object.assign(cluster, { server: `https://127.0.0.1:${silent.address().port}` }),
    );
    const names = Array.from({ length: 20 }, (_, index) => `silent-${index}`);
    const waiting = (name, secretName) => cluster(name, { class: 'existing', clusterConfigs: [{ name: secretName }] });
    await landscape.create(...names.map((name) => waiting(name, 'silent')), waiting('awake', 'awake'));
    await landscape.create(access('awake', onCluster('default/awake')));
    await expect.poll(() => condition(AccessRequests, 'awake')).toMatchObject({ reason: 'ClusterNotReady' });

    await landscape.create(secret('silent', { kubeconfig }), secret('awake', { kubeconfig: adminKubeconfig }));
    await grantOf('awake');
    // Every check of the others has begun, with two calls each, and none has ended.
    expect(sockets.filter((socket) => !socket.readableEnded && !socket.destroyed)).toHaveLength(2 * names.length);

    silent.close();
    for (const socket of sockets) socket.destroy();
    await expect.poll(() => clusterReason('silent-0')).toBe('Unreachable');
    await Promise.all(names.map((name) => landscape.remove(Clusters, name)));
  });

  test('that is out of reach for a day still loses the rights of a deleted request', async () => {
    const setKubeconfig = (kubeconfig) => landscape.patch(Secrets, 'awake', { data: secretData({ kubeconfig }) });
    const failure = async () => (await condition(AccessRequests, 'patient'))?.message;
    const labelSelector = `${MADE_FOR}=${markOf(await landscape.create(access('patient', onCluster('default/awake'))))}`;
    await grantOf('patient');
    await setKubeconfig('\n');
    await landscape.admin.delete(AccessRequests, { namespace: 'default', name: 'patient' });
    await expect.poll(failure).toContain('is empty');

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000, shouldAdvanceTime: true });
    await landscape.patch(Secrets, 'awake', { data: { kubeconfig: null } });
    await expect.poll(failure).toContain('has no key');
    vi.useRealTimers();
    await setKubeconfig(adminKubeconfig);
    await expect.poll(() => get('patient')).toBeUndefined();
    expect((await landscape.admin.list(ClusterRoleBindings, { labelSelector })).items).toEqual([]);
  });

  test('that is out of reach holds up a revocation until its Cluster is deleted, which names what is left', async () => {
    await landscape.patch(Secrets, 'awake', { data: secretData({ kubeconfig: '\n' }) });
    await landscape.admin.delete(AccessRequests, { namespace: 'default', name: 'awake' });
    await expect.poll(() => condition(AccessRequests, 'awake')).toMatchObject({ status: 'False', reason: 'Failed' });

    await landscape.admin.delete(Clusters, { namespace: 'default', name: 'awake' });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000, shouldAdvanceTime: true });
    await expect.poll(() => get('awake')).toBeUndefined();
    const leftBehind = async () =>
      (await landscape.admin.list(Events, { fieldSelector: 'reason=AccessLeftBehind' })).items;
    await expect.poll(leftBehind).toMatchObject([{ message: expect.stringContaining('default/awake') }]);
    expect(await landscape.get(Secrets, 'awake.kubeconfig')).toBeUndefined();
  });
}
