import { X509Certificate } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { AccessRequests } from '../../../../src/api/access-request.ts';
import { Clusters } from '../../../../src/api/cluster.ts';
import { ConfigMaps, Namespaces, Secrets, secretData, secretText } from '../../../../src/api/core.ts';
import { ResourceSyncs } from '../../../../src/api/resource-sync.ts';
import { KubeClient } from '../../../../src/kube/client.ts';
import { issueCertificate } from '../../../../src/pki/certificates.ts';
import { Events } from '../../../../src/runtime/events.ts';
import { Leases } from '../../../../src/runtime/lease-record.ts';
import { berth } from '../../../support/berth.ts';
import { homeOf } from '../../../support/foreign-provider.ts';
import { cluster, namespace } from '../../../support/objects.ts';
import {
  catchUp,
  configMap,
  dropSet,
  foreign,
  inventoryOf,
  landscape,
  object,
  putSet,
  replica,
  reportOn,
  restartFleet,
  startDedicated,
  untilApplied,
  user,
  value,
} from './fixture.ts';

const home = homeOf('main');
const only = (name) => ({ clusters: { selector: { matchLabels: { name } } } });
const syncedBy = async () => (await foreign.statusOf('main')).syncedBy;

export function platformSuite() {
  test('a cluster that no set selects is left entirely alone, and a namespace that Berth did not make is not adopted', async () => {
    await landscape.create(namespace(homeOf('squatted')));
    await foreign.addCluster('unselected');
    await foreign.addCluster('squatted', { labels: { name: 'squatted' } });
    await putSet('squatted', { ...only('squatted'), resources: [configMap('never')] });
    await expect
      .poll(async () => (await landscape.admin.list(Events)).items.map(({ reason }) => reason))
      .toContain('ForeignNamespace');
    await landscape.remove(Clusters, 'squatted');

    expect((await landscape.get(Namespaces, homeOf('squatted'))).metadata.deletionTimestamp).toBeUndefined();
    expect((await landscape.get(Clusters, 'unselected')).metadata.finalizers).toBeUndefined();
    expect(await landscape.get(Namespaces, homeOf('unselected'))).toBeUndefined();
    expect((await landscape.admin.list(AccessRequests)).items.map(({ metadata }) => metadata.namespace)).toEqual([
      home,
    ]);
  });

  test("a ClusterNamespace set is applied before the cluster is Ready, and the namespace outlasts others' finalizers", async () => {
    const key = `${homeOf('hosted')}/plane`;
    const metadata = { labels: { name: 'hosted' }, finalizers: ['example.com/provider'] };
    await landscape.create(cluster('hosted', { class: 'foreign', purposes: ['mcp'] }, metadata));
    await putSet('plane', {
      ...only('hosted'),
      target: 'ClusterNamespace',
      resources: [configMap('plane', { of: value('cluster.name') })],
    });
    await untilApplied('plane', 'hosted');
    await landscape.admin.delete(ConfigMaps, { namespace: homeOf('hosted'), name: 'plane' });
    await expect.poll(async () => (await landscape.get(ConfigMaps, key))?.data).toEqual({ of: 'hosted' });
    expect(await landscape.get(AccessRequests, `${homeOf('hosted')}/berth-sync`)).toBeUndefined();

    await landscape.admin.delete(Clusters, { namespace: 'default', name: 'hosted' });
    await expect
      .poll(async () => (await landscape.get(Clusters, 'hosted')).metadata.finalizers)
      .toEqual(metadata.finalizers);
    const deletion = async () => (await landscape.get(Namespaces, homeOf('hosted'))).metadata.deletionTimestamp;
    expect(await deletion()).toBeUndefined();
    await landscape.patch(Clusters, 'hosted', { metadata: { finalizers: null } });
    await expect.poll(deletion).toBeDefined();
  });

  test('a ClusterNamespace set that skipped admission still cannot leave its namespace', async () => {
    const resources = [object('v1', 'Namespace', 'escaped'), configMap('escaped', {}, { namespace: 'default' })];
    const unchecked = new KubeClient(landscape.account);
    onTestFinished(() => unchecked.close());
    const rights = await landscape.kubectl([
      'create',
      'clusterrolebinding',
      'unchecked',
      '--clusterrole=cluster-admin',
      '--serviceaccount=berth-system:berth',
    ]);
    expect(rights.code).toBe(0);
    onTestFinished(() =>
      landscape.admin.request('DELETE', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/unchecked'),
    );
    await putSet('escape', { target: 'ClusterNamespace', resources }, {}, unchecked);
    await expect
      .poll(async () => (await reportOn('escape'))?.messages)
      .toEqual([
        expect.stringContaining('only namespaced objects'),
        expect.stringContaining(`only to namespace ${home}`),
      ]);
    expect([await landscape.get(Namespaces, 'escaped'), await landscape.get(ConfigMaps, 'escaped')]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('certificates of both targets share their authority, survive a restart, and are renewed', async () => {
    const server = { name: 'server', authority: 'vpn', commonName: 'server', usages: ['server'] };
    const client = { name: 'client', authority: 'vpn', commonName: value('cluster.name'), usages: ['client'] };
    const roll = configMap('roll', { on: value('certificates.client.fingerprint') });
    await putSet('vpn-client', { dependsOn: ['vpn-server'], certificates: [client], resources: [roll] });
    await putSet('vpn-server', {
      target: 'ClusterNamespace',
      certificates: [{ ...server, hosts: [`vpn.${value('cluster.ownNamespace')}.svc`] }],
    });
    await untilApplied('vpn-client');
    const inCluster = object('v1', 'Secret', 'client', {}, { namespace: 'kube-system' });
    const certIn = (secret, key = 'tls.crt') => new X509Certificate(secretText(secret, key));
    const [serving, first] = [await landscape.get(Secrets, `${home}/server`), await user.get(inCluster)];
    expect(certIn(serving).checkHost(`vpn.${home}.svc`)).toBeDefined();
    expect(certIn(first).subject).toBe('CN=main');
    expect(certIn(first).verify(certIn(serving, 'ca.crt').publicKey)).toBe(true);

    await restartFleet();
    await user.delete(inCluster);
    await expect.poll(async () => (await user.get(inCluster))?.data).toEqual(first.data);

    const ca = await landscape.get(Secrets, `${home}/berth-ca-vpn`);
    const authority = { cert: secretText(ca, 'tls.crt'), key: secretText(ca, 'tls.key') };
    const old = await issueCertificate(authority, { ...client, days: 0.001 });
    const kept = (await landscape.admin.list(Secrets, { namespace: home })).items.find(
      ({ data }) => data['tls.crt'] === first.data['tls.crt'],
    );
    await landscape.admin.patch(Secrets, kept.metadata, {
      data: secretData({ 'tls.crt': old.cert, 'tls.key': old.key }),
    });
    await expect.poll(async () => (await user.get(inCluster)).data['tls.crt']).not.toBe(first.data['tls.crt']);
    const renewed = certIn(await user.get(inCluster));
    expect(Date.parse(renewed.validTo) - Date.now()).toBeGreaterThan(364 * 86_400_000);
    await expect
      .poll(async () => (await user.get(roll)).data.on)
      .toBe(renewed.fingerprint256.replaceAll(':', '').toLowerCase());

    // A lost authority is replaced only when that is asked for.
    const ref = { namespace: home, name: 'berth-ca-vpn' };
    const trusted = async () => (await landscape.get(Secrets, `${home}/server`)).data['ca.crt'];
    const before = await trusted();
    await landscape.admin.delete(Secrets, ref);
    await expect
      .poll(async () => JSON.stringify(await landscape.get(ResourceSyncs, `${home}/main`)))
      .toContain("no longer holds the cluster's CA");
    expect([await landscape.admin.get(Secrets, ref), await trusted()]).toEqual([undefined, before]);

    await landscape.admin.delete(ConfigMaps, ref);
    await expect.poll(trusted).not.toBe(before);
    await untilApplied('vpn-client');
  });

  test('berth sync takes a cluster over with rights in one namespace, one process at a time, and gives it back', async () => {
    const first = await startDedicated();
    await expect.poll(syncedBy).not.toBe('fleet');
    const second = await startDedicated();
    const repairs = (log: string) => log.split('\n').filter((line) => /base.*Repaired/.test(line)).length;
    await putSet('handed', { resources: [configMap('handed')] });
    await untilApplied('handed');
    const byFleet = repairs(replica.log.join(''));
    await catchUp();
    await expect.poll(() => repairs(first.stdout)).toBe(1);
    expect([repairs(second.stdout), repairs(replica.log.join(''))]).toEqual([0, byFleet]);

    first.child.kill('SIGTERM');
    expect(await first.exited).toBe(0);
    await expect.poll(async () => (await catchUp()) ?? repairs(second.stdout)).toBeGreaterThan(0);
    second.child.kill('SIGTERM');
    await expect.poll(syncedBy).toBe('fleet');
    await catchUp();
    expect(await landscape.get(Secrets, `${home}/berth-sync-plan`)).toBeUndefined();
  });

  test('a kill in mid-apply leaves no orphan', async () => {
    const running = await startDedicated();
    await expect.poll(syncedBy).not.toBe('fleet');
    const objects = ['one', 'two', 'three'].map((name) => configMap(`killed-${name}`));
    // The object is stored, and the process never hears of it.
    foreign.proxy.after = ({ url }) =>
      url.pathname.endsWith('/killed-two') && running.child.kill('SIGKILL') && running.exited;
    await putSet('killed', { resources: objects });
    await running.exited;
    foreign.proxy.after = () => {};
    expect(await user.get(objects[1])).toBeDefined();
    expect((await inventoryOf('killed')).map(({ uid }) => uid)).toEqual([undefined, undefined, undefined]);

    await dropSet('killed');
    await landscape.patch(Leases, `${home}/berth-sync`, { spec: { leaseDurationSeconds: 1 } });
    await expect.poll(() => inventoryOf('killed')).toEqual([]);
    expect(await Promise.all(objects.map(user.get))).toEqual([undefined, undefined, undefined]);
  });

  test('berth sync says what is wrong with its cluster argument', async () => {
    const run = (name) => berth(['sync', `--cluster=${name}`, `--kubeconfig=${landscape.plane.kubeconfig}`]);
    expect(await Promise.all([run('main'), run('default/mian')])).toMatchObject([
      { code: 1, stderr: expect.stringContaining('NAMESPACE/NAME') },
      { code: 1, stderr: expect.stringContaining('Cluster default/mian has no ResourceSync') },
    ]);
  });
}
