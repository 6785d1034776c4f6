import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { Purposes } from '../../../src/api/purpose.ts';
import { ServiceAccounts } from '../../../src/api/rbac.ts';
import { Pods } from '../../../src/api/workloads.ts';
import { Leases } from '../../../src/runtime/lease-record.ts';
import type { TestLandscape } from '../../support/landscape.ts';
import { objectOf, purpose } from '../../support/objects.ts';

export function downSuite(shared: { land: TestLandscape }) {
  test.each(['berth-system', 'kube-system'])('pods in %s are admitted', async (home) => {
    const { land } = shared;
    await expect(land.create(purpose('unchecked'))).rejects.toThrow('failed calling webhook');
    const pod = objectOf(Pods, `${home}/p`, { serviceAccountName: 'p', containers: [{ name: 'c', image: 'c' }] });
    expect((await land.create(objectOf(ServiceAccounts, `${home}/p`), pod)).status.phase).toBe('Pending');
  });

  test('a webhook that hangs never sees a Lease, and holds other calls for its 3 s only', async () => {
    const { land } = shared;
    const replica = await land.startReplica();
    await land.create(purpose('doomed'));
    await replica.stop();

    let calls = 0;
    const silent = createServer((socket) => socket.on('error', () => {}).resume() && calls++);
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    await land.front.route([(silent.address() as AddressInfo).port]);
    onTestFinished(async () => {
      silent.close();
      await land.front.route([]);
    });

    await land.create(objectOf(Leases, 'kube-system/a-controller', { holderIdentity: 'a' }));
    await land.patch(Leases, 'kube-system/a-controller', { spec: { holderIdentity: 'b' } });
    expect(calls).toBe(0);
    await Promise.all([
      expect(land.create(purpose('unchecked'))).rejects.toThrow(/failed calling webhook.*timeout=3s/),
      land.remove(Purposes, 'doomed'),
    ]);
    expect(calls).toBeGreaterThan(0);
  });
}
