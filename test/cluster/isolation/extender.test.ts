import { pino } from 'pino';
import { Agent, request } from 'undici';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { Namespaces } from '../../../src/api/core.ts';
import { ISOLATION_TAINT, ISOLATION_TOLERATION, NodeLabel, TenantLabel } from '../../../src/api/isolation.ts';
import { refOf } from '../../../src/api/meta.ts';
import { Nodes } from '../../../src/api/nodes.ts';
import { Pods } from '../../../src/api/workloads.ts';
import { readShipped } from '../../../src/documents/shipped.ts';
import { Exclusion } from '../../../src/isolation/model/fit.ts';
import { markOf } from '../../../src/isolation/model/marks.ts';
import { findMixing } from '../../../src/isolation/model/mixing.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import { Informer } from '../../../src/runtime/informer.ts';
import { ApiProxy } from '../../support/api-proxy.ts';
import { berth } from '../../support/berth.ts';
import { type IsolatedCluster, startIsolatedCluster } from '../../support/isolation.ts';
import { node, pod, tenantNamespace } from '../../support/node-objects.ts';

const TENANTS = ['a', 'b', 'c'];
const FREE = { takenBy: undefined, tainted: false };
const daemonSet = { ownerReferences: [{ apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'agent', uid: 'u' }] };

let cluster: IsolatedCluster;
let stopExtender: () => Promise<unknown>;

const all = async (kind) => (await cluster.admin.list(kind)).items;
const getPod = (key: string) => cluster.admin.get(Pods, refOf(key));
const nodeOf = async (key: string) => (await getPod(key)).spec.nodeName;
const whyPending = async (key: string) => (await getPod(key)).status.conditions?.[0].message;
const mark = async (name: string) => markOf(await cluster.admin.get(Nodes, { name }));
const boundCount = async () => (await all(Pods)).filter(({ spec }) => spec.nodeName).length;
const nodes = (count: number) => Array.from({ length: count }, (_, index) => node(`n${index}`));
const mixing = async () =>
  findMixing({ nodes: await all(Nodes), namespaces: await all(Namespaces), pods: await all(Pods) });
const tryCreate = (object, ...flags: string[]) =>
  cluster.plane.kubectl(['create', '--dry-run=server', '-f', '-', ...flags], { input: JSON.stringify(object) });

async function placed(key: string, spec?: object): Promise<string> {
  await cluster.create(pod(key, spec));
  await expect.poll(() => nodeOf(key)).toBeDefined();
  return nodeOf(key);
}

async function call(path: string, body: unknown, url = cluster.url + path) {
  const dispatcher = new Agent({ connect: { ca: cluster.webhook.ca } });
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await request(url, { method: 'POST', body: text, dispatcher });
  const reply = await response.body.json();
  await dispatcher.destroy();
  return { status: response.statusCode, reply };
}

/** A pod that no scheduler will place, and the call that would bind it. */
async function bindCall(key: string, Node: string) {
  const [{ metadata }] = await cluster.create(pod(key, { nodeSelector: { no: 'node' } }));
  return { PodNamespace: metadata.namespace, PodName: metadata.name, PodUID: metadata.uid, Node };
}

beforeAll(async () => {
  cluster = await startIsolatedCluster();
  await cluster.create(
    ...TENANTS.map((name) => tenantNamespace(name, 'workload', 'Tenant')),
    tenantNamespace('w1', 'workload', 'Purpose'),
    tenantNamespace('w2', 'workload', 'Purpose'),
    tenantNamespace('platform', 'platform', 'None'),
  );
  // With the shipped leader election, to show that the account may hold the Lease.
  const [{ leaderElection }] = await readShipped('webhooks/scheduler.yaml', 'berth-system');
  [stopExtender] = await Promise.all([
    cluster.startExtender(),
    cluster.startScheduler('berth', { extenderUrl: cluster.url, overrides: { leaderElection } }),
    cluster.startScheduler('default'),
  ]);
  const copier = pod('default/p', { tolerations: [ISOLATION_TOLERATION] });
  await waitUntil('the policies are in force', async () => (await tryCreate(copier)).stderr.includes('node-isolation'));
});

afterEach(async () => {
  for (const namespace of new Set((await all(Pods)).map(({ metadata }) => metadata.namespace)))
    await cluster.admin.request('DELETE', `/api/v1/namespaces/${namespace}/pods`, { timeoutMs: 60_000 });
  await cluster.admin.request('DELETE', '/api/v1/nodes');
});

afterAll(() => cluster?.stop());

describe('300 pods of 3 tenants on 12 nodes', () => {
  const pods = Array.from({ length: 300 }, (_, index) => pod(`${TENANTS[index % 3]}/p${index}`));

  // At 34 pods a node each tenant needs 3, so a spare one would show.
  const twelve = Array.from({ length: 12 }, (_, index) => node(`n${index}`, { pods: 34 }));

  async function expectApart() {
    await expect.poll(boundCount, { interval: 500 }).toBe(300);
    expect(await mixing()).toEqual({ mixed: [], intruders: [] });
    const bound = await all(Pods);
    for (const tenant of TENANTS) {
      const used = new Set(
        bound.filter(({ metadata }) => metadata.namespace === tenant).map(({ spec }) => spec.nodeName),
      );
      expect(used.size).toBeLessThanOrEqual(4);
      for (const name of used) expect(await mark(name)).toEqual({ takenBy: `request team.${tenant}`, tainted: true });
    }
  }

  test('never mix, and take at most one node more than they need', async () => {
    await cluster.create(...twelve);
    await cluster.create(...pods);
    await expectApart();
  });

  test('also when the extender is killed midway', async () => {
    await cluster.create(...pods);
    await stopExtender();
    const { kill } = await cluster.spawnExtender();
    const { resourceVersion } = await cluster.admin.list(Pods);
    const binds = cluster.admin.watch(Pods, {
      resourceVersion,
      fieldSelector: 'spec.nodeName!=',
      timeoutSeconds: 100,
      silenceMs: 100_000,
    });
    const created = cluster.create(...twelve);
    for await (const _ of binds) break;
    await kill();
    await created;
    const boundAtKill = await boundCount();
    stopExtender = await cluster.startExtender();
    expect(boundAtKill).toBeLessThan(300);
    await expectApart();
  });
});

describe('sharing', () => {
  test('a purpose shares its nodes among its requests, and with nobody else', async () => {
    await cluster.create(...nodes(3));
    const platform = await placed('platform/p');
    const [first, second] = [await placed('w1/p'), await placed('w2/p')];
    expect(second).toBe(first);
    expect(first).not.toBe(platform);
    expect(await mark(first)).toEqual({ takenBy: 'purpose workload', tainted: true });
    expect([first, platform]).not.toContain(await placed('a/p'));
    expect(await placed('default/p')).toBe(platform);
  });

  test('DaemonSet and system pods neither block a node nor keep it, and other taints stay', async () => {
    const taint = { key: 'spot', effect: 'PreferNoSchedule' };
    await cluster.create(node('n0', { taints: [taint] }));
    await cluster.create(
      pod('default/agent', { nodeName: 'n0' }, daemonSet),
      pod('kube-system/dns', { nodeName: 'n0' }),
    );
    expect(await placed('a/p')).toBe('n0');
    expect((await cluster.admin.get(Nodes, { name: 'n0' })).spec.taints).toEqual([taint, ISOLATION_TAINT]);
    await cluster.admin.patch(Pods, refOf('a/p'), { status: { phase: 'Succeeded' } }, { subresource: 'status' });
    await expect.poll(() => mark('n0')).toEqual(FREE);
    expect((await cluster.admin.get(Nodes, { name: 'n0' })).spec.taints).toEqual([taint]);
  });

  test('a dedicated node is tainted while empty, serves only its tenant, and opens with its label gone', async () => {
    await cluster.create(node('n0', { labels: { [NodeLabel.dedicatedToRequest]: 'team.a' } }));
    await expect.poll(() => mark('n0')).toEqual({ takenBy: undefined, tainted: true });
    await cluster.create(pod('b/p'));
    await expect.poll(() => whyPending('b/p')).toContain(Exclusion.dedicated);
    await cluster.admin.patch(
      Nodes,
      { name: 'n0' },
      { metadata: { labels: { [NodeLabel.dedicatedToRequest]: null } } },
    );
    await expect.poll(() => nodeOf('b/p')).toBe('n0');
  });

  test.each([
    ['b/first', Exclusion.otherTenant],
    ['w1/first', Exclusion.otherPurpose],
    ['default/first', Exclusion.notFree],
  ])('a pod that %s keeps out says why, and runs when that is gone', async (first, reason) => {
    await cluster.create(node('n0'));
    await placed(first);
    await cluster.create(pod('a/p'));
    await expect.poll(() => whyPending('a/p')).toContain(reason);
    await expect
      .poll(async () => (await cluster.plane.kubectl(['describe', 'pod', '-n', 'a', 'p'])).stdout)
      .toContain(`1 ${reason}`);
    await cluster.admin.delete(Pods, refOf(first));
    await expect.poll(() => nodeOf('a/p')).toBe('n0');
    expect(await mark('n0')).toEqual({ takenBy: 'request team.a', tainted: true });
  });
});

describe('binds', () => {
  test('of two tenants that want one node at once, one gets it', async () => {
    await cluster.create(node('n0'));
    const calls = [await bindCall('a/p', 'n0'), await bindCall('b/p', 'n0')];
    const errors = (await Promise.all(calls.map((one) => call('/bind', one)))).map(({ reply }) => reply.Error);
    expect(errors.sort()).toEqual(['', expect.stringContaining(Exclusion.otherTenant)]);
    expect(await boundCount()).toBe(1);
  });

  test('a node that was taken for a pod that is gone is given back', async () => {
    await cluster.create(node('n0'));
    const { reply } = await call('/bind', { PodNamespace: 'a', PodName: 'gone', PodUID: 'u', Node: 'n0' });
    expect(reply.Error).toContain('not found');
    await expect.poll(() => mark('n0')).toEqual(FREE);
  });

  test('a taint that is removed by hand comes back, and a pod that got in meanwhile is found', async () => {
    await cluster.create(node('n0'));
    await placed('a/p');
    await cluster.create(pod('default/p', { nodeName: 'n0' }));
    await cluster.admin.patch(Nodes, { name: 'n0' }, { spec: { taints: null } });
    await expect.poll(() => mark('n0')).toEqual({ takenBy: 'request team.a', tainted: true });
    expect((await mixing()).intruders).toMatchObject([{ pod: 'default/p', node: 'n0', tolerates: false }]);
    await cluster.create(pod('a/next'));
    await expect.poll(() => whyPending('a/next')).toContain(Exclusion.notFree);
  });
});

test('with the extender down, isolated pods wait or are refused, and all others bind', async () => {
  await cluster.create(pod('a/waiting'));
  await stopExtender();
  // As a crash between taking a node and binding leaves it.
  const orphan = node('orphan', {
    pods: 0,
    labels: { [NodeLabel.takenByRequest]: 'team.b' },
    taints: [ISOLATION_TAINT],
  });
  await cluster.create(...nodes(2), orphan);
  try {
    await expect.poll(() => whyPending('a/waiting')).toContain('connection refused');
    await expect(cluster.create(pod('a/new'))).rejects.toThrow('pods.landscape.openmcp.cloud');
    const onFirst = { nodeSelector: { 'kubernetes.io/hostname': 'n0' } };
    for (const key of ['default/p', 'platform/p', 'kube-system/p', 'berth-isolation/p']) await placed(key, onFirst);
    expect(await nodeOf('a/waiting')).toBeUndefined();
  } finally {
    stopExtender = await cluster.startExtender();
  }
  await expect.poll(() => nodeOf('a/waiting')).toBe('n1');
  await expect.poll(() => mark('orphan')).toEqual(FREE);
});

describe('with watches that lag', () => {
  let proxy: ApiProxy;

  beforeEach(async () => {
    await cluster.create(node('n0'));
    await stopExtender();
    proxy = new ApiProxy(cluster.plane, cluster.serving);
    const stop = await cluster.startExtender({ server: await proxy.listen(), ca: cluster.webhook.ca });
    await waitUntil('the watches are open', () => proxy.openWatches === 3);
    return async () => {
      await stop();
      proxy.close();
      stopExtender = await cluster.startExtender();
    };
  });

  test('a pod that another scheduler binds just as the node is taken keeps the node', async () => {
    const bind = await bindCall('a/p', 'n0');
    proxy.stallWatches();
    proxy.before = ({ method }) => {
      if (method !== 'PATCH') return;
      proxy.before = () => {};
      return cluster.create(pod('default/p', { nodeName: 'n0' }));
    };
    expect((await call('/bind', bind)).reply.Error).toContain(Exclusion.notFree);
    await expect.poll(() => mark('n0')).toEqual(FREE);
    expect(await nodeOf('a/p')).toBeUndefined();
  });

  test('a node that another extender has just taken is left to it', async () => {
    const bind = await bindCall('a/p', 'n0');
    proxy.stallWatches();
    const taken = {
      metadata: { labels: { [NodeLabel.takenByRequest]: 'team.b' } },
      spec: { taints: [ISOLATION_TAINT] },
    };
    await cluster.admin.patch(Nodes, { name: 'n0' }, taken);
    expect((await call('/bind', bind)).reply.Error).toContain(Exclusion.otherTenant);
    expect(await nodeOf('a/p')).toBeUndefined();
  });

  test('a namespace that is newer than the cache is isolated all the same', async () => {
    proxy.stallWatches();
    await cluster.create(tenantNamespace('new', 'workload', 'Tenant'));
    expect(await placed('new/p')).toBe('n0');
    expect(await mark('n0')).toEqual({ takenBy: 'request team.new', tainted: true });
  });

  test('a pod that was refused on old news is tried again when the news arrives', async () => {
    await placed('default/first');
    const offer = { Pod: pod('a/p'), NodeNames: ['n0'] };
    await expect.poll(async () => (await call('/filter', offer)).reply.NodeNames).toEqual([]);
    proxy.stallWatches();
    await cluster.admin.delete(Pods, refOf('default/first'));
    await cluster.create(pod('a/p'));
    await expect.poll(() => whyPending('a/p')).toContain(Exclusion.notFree);
    proxy.endWatches();
    await expect.poll(() => nodeOf('a/p')).toBe('n0');
  });
});

test('an informer stores what its transform makes of listed, watched and absorbed objects', async () => {
  const transform = (whole) => ({ ...whole, status: undefined });
  const informer = new Informer(cluster.admin, Nodes, { log: pino({ level: 'silent' }), pageSize: 1, transform });
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  await cluster.create(...nodes(2));
  await informer.start(stop.signal);
  await cluster.create(node('watched'));
  await expect.poll(() => informer.get('watched')).toBeDefined();
  stop.abort();
  informer.absorb((await cluster.create(node('absorbed')))[0]);
  expect(informer.values().map(({ status }) => status)).toEqual([undefined, undefined, undefined, undefined]);
});

describe('admission', () => {
  test("an isolated tenant's pod gets the scheduler and one toleration, and keeps its own", async () => {
    const own = { key: 'gpu', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 5 };
    const [{ spec }] = await cluster.create(pod('a/p', { tolerations: [own] }));
    expect(spec.schedulerName).toBe('berth');
    expect(spec.tolerations).toEqual(expect.arrayContaining([own, ISOLATION_TOLERATION]));
    const [copy] = await cluster.create(pod('a/copy', spec));
    expect(copy.spec).toEqual(spec);
    expect((await tryCreate(pod('a/other', { schedulerName: 'volcano' }))).stderr).toContain('changed from "volcano"');
  });

  const daemonSets = ['--as=system:serviceaccount:kube-system:daemon-set-controller'];
  test.each([
    ['a', { nodeName: 'n0' }, [], 'may not set spec.nodeName'],
    ['default', { tolerations: [ISOLATION_TOLERATION] }, [], 'only the pods of isolated tenants'],
    ['default', { tolerations: [{ key: ISOLATION_TAINT.key }] }, [], 'only the pods of isolated tenants'],
    ['platform', { tolerations: [ISOLATION_TOLERATION] }, daemonSets, 'only the pods of isolated tenants'],
    ['platform', { tolerations: [{ operator: 'Exists' }] }, [], 'a toleration without a key'],
    ['default', { tolerations: [ISOLATION_TOLERATION] }, daemonSets, undefined],
    ['default', { tolerations: [{ operator: 'Exists' }] }, [], undefined],
    ['kube-system', { tolerations: [ISOLATION_TOLERATION] }, [], undefined],
  ])('in %s, a pod with %j %j: %s', async (namespace, spec, flags, refusal) => {
    const { code, stderr } = await tryCreate(pod(`${namespace}/p`, spec, daemonSet), ...flags);
    expect({ code, stderr }).toEqual(
      refusal ? { code: 1, stderr: expect.stringContaining(refusal) } : { code: 0, stderr: '' },
    );
  });

  test('a pod that is older than its isolation is not patched, and can be edited and finalized', async () => {
    await cluster.create(tenantNamespace('late', 'workload', 'None'));
    const [{ metadata, spec }] = await cluster.create(pod('late/old', {}, { finalizers: ['example.com/held'] }));
    const labels = { [TenantLabel.isolation]: 'Tenant' };
    await cluster.admin.patch(Namespaces, { name: 'late' }, { metadata: { labels } });
    await expect.poll(async () => (await tryCreate(pod('late/new'), '-o=json')).stdout).toContain(ISOLATION_TAINT.key);

    const edited = await cluster.admin.patch(Pods, metadata, { metadata: { labels: { still: 'editable' } } });
    expect(edited.spec).toEqual(spec);
    await cluster.admin.delete(Pods, metadata);
    await cluster.admin.patch(Pods, metadata, { metadata: { finalizers: null } });
    expect(await getPod('late/old')).toBeUndefined();
  });

  test('the toleration cannot be added later', async () => {
    const [{ spec }] = await cluster.create(pod('default/p'));
    const patch = { spec: { tolerations: [...spec.tolerations, ISOLATION_TOLERATION] } };
    await expect(cluster.admin.patch(Pods, refOf('default/p'), patch)).rejects.toThrow('only the pods of isolated');
  });

  test("editing a namespace is not enough to change its tenant's labels", async () => {
    const kubectl = (line: string) => cluster.plane.kubectl(line.split(' '));
    await kubectl('create clusterrole editor --verb=get,patch --resource=namespaces');
    await kubectl('create clusterrolebinding editor --clusterrole=editor --user=editor');
    await expect.poll(async () => (await kubectl('label --as=editor ns b colour=blue')).code).toBe(0);
    for (const change of [`${TenantLabel.request}=team.a`, `${TenantLabel.isolation}-`])
      expect((await kubectl(`label --as=editor --overwrite ns b ${change}`)).stderr).toContain('the verb "isolate"');
  });
});

describe('the protocol', () => {
  const Pod = { metadata: { namespace: 'a', name: 'p' } };

  test('replies name only offered nodes, in the shape of the call', async () => {
    await cluster.create(...nodes(4));
    const on = (name: string) => ({ nodeSelector: { 'kubernetes.io/hostname': name } });
    await Promise.all([placed('a/p', on('n0')), placed('b/p', on('n1')), placed('a/unoffered', on('n2'))]);
    const offered = ['n0', 'n1', 'n3'];
    const items = offered.map((name) => node(name));
    const FailedAndUnresolvableNodes = { n1: Exclusion.otherTenant };
    const byName = { Pod, Nodes: null, NodeNames: offered };
    const whole = { Pod, Nodes: { items }, NodeNames: null };
    expect((await call('/filter', byName)).reply).toEqual({ NodeNames: ['n0'], FailedAndUnresolvableNodes });
    const ownIsFull = { ...byName, NodeNames: ['n1', 'n3'] };
    expect((await call('/filter', ownIsFull)).reply).toEqual({ NodeNames: ['n3'], FailedAndUnresolvableNodes });
    expect((await call('/filter', whole)).reply).toEqual({
      Nodes: { items: [items[0]] },
      FailedAndUnresolvableNodes,
    });
    for (const offer of [byName, whole]) {
      expect((await call('/prioritize', offer)).reply).toEqual([
        { Host: 'n0', Score: 10 },
        { Host: 'n3', Score: 5 },
      ]);
    }
  });

  test.each([
    ['/filter', '{"Pod":', 400, 'JSON'],
    ['/filter', '', 400, 'is required'],
    ['/filter', { Pod }, 400, 'NodeNames or Nodes is required'],
    ['/filter', { Pod, NodeNames: [1] }, 400, 'NodeNames: must be a list of node names'],
    ['/prioritize', { Pod, Nodes: { items: [{}] } }, 400, 'Nodes.items: must be a list of named Nodes'],
    ['/bind', { PodName: 'p', PodNamespace: 'a', Node: 'n' }, 400, 'PodUID: is required'],
    ['/bind', { PodName: '../p', PodNamespace: 'a', PodUID: 'u', Node: 'n' }, 200, 'not a valid name'],
    ['/bind', { PodName: 'p', PodNamespace: 'a', PodUID: 'u', Node: 'nowhere' }, 200, 'there is no node nowhere'],
    ['/preempt', {}, 404, '/filter, /prioritize, /bind'],
  ])('%s with %j is refused', async (path, body, status, error) => {
    expect(await call(path, body)).toEqual({ status, reply: { Error: expect.stringContaining(error) } });
  });

  test('oversized calls are refused, on both ports', async () => {
    const padded = (mebibytes: number) => ({ pad: 'x'.repeat(mebibytes * 2 ** 20) });
    expect((await call('/filter', padded(32))).reply.Error).toContain('larger than 32 MiB');
    expect((await call('', padded(7), cluster.webhook.url)).reply.Error).toContain('larger than 7 MiB');
    expect(await call('', { kind: 'Pod' }, cluster.webhook.url)).toMatchObject({ status: 400 });
  });

  test('the extender listens only on loopback', async () => {
    const { code, stderr } = await berth(['extender', `--kubeconfig=${cluster.plane.kubeconfig}`, '--listen=:0']);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('Use 127.0.0.1') });
  });
});
