import { execFileSync } from 'node:child_process';
import { Client } from 'undici';
import { Pods } from '../../src/api/workloads.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { type IsolatedCluster, startIsolatedCluster } from '../support/isolation.ts';
import { node, pod, tenantNamespace } from '../support/node-objects.ts';
import { percentile, type Row } from './row.ts';

const TENANTS = ['a', 'b', 'c'];
const PODS = 5000;
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

export async function run(): Promise<Row[]> {
  const without = await inCluster((cluster) => bindRate(cluster, ['default'], { extenders: [] }));
  const extended = await inCluster(async (cluster) => {
    await cluster.spawnExtender();
    return { rate: await bindRate(cluster, TENANTS, {}), wakeMs: await wakeUp(cluster) };
  });
  const ratio = extended.rate / without;
  return [
    {
      work: `Extender: binding ${PODS} pods on 500 nodes`,
      measured: `${ratio.toFixed(2)}× (${extended.rate.toFixed(0)} against ${without.toFixed(0)} pods/s)`,
      target: '0.7× or more',
      met: ratio >= 0.7,
    },
    {
      work: 'Extender: from a node coming free to the bind',
      measured: `${extended.wakeMs.toFixed(0)} ms`,
      target: 'within 5 s',
      met: extended.wakeMs <= 5000,
    },
    ...(await inCluster(filterAtScale)),
  ];
}

async function inCluster<T>(measure: (cluster: IsolatedCluster) => Promise<T>): Promise<T> {
  const cluster = await startIsolatedCluster();
  try {
    await cluster.create(...TENANTS.map((name) => tenantNamespace(name, 'workload', 'Tenant')));
    return await measure(cluster);
  } finally {
    await cluster.stop();
  }
}

/** Pods per second. Both sides run the shipped profile, with no client rate limit, on pods that all wait at the start. */
async function bindRate(cluster: IsolatedCluster, namespaces: string[], overrides: object): Promise<number> {
  await cluster.create(...range(500).map((index) => node(`node-${index}`, { pods: 110 })));
  const spec = { schedulerName: 'berth' };
  await cluster.create(...range(PODS).map((index) => pod(`${namespaces[index % namespaces.length]}/p${index}`, spec)));
  const { resourceVersion } = await cluster.admin.list(Pods, { fieldSelector: 'metadata.name=none' });
  const watch = { resourceVersion, fieldSelector: 'spec.nodeName!=', timeoutSeconds: 600, silenceMs: 120_000 };
  const starting = cluster.startScheduler('berth', {
    extenderUrl: cluster.url,
    overrides: { clientConnection: { qps: 5000, burst: 5000 }, ...overrides },
  });
  const times: number[] = [];
  for await (const { type } of cluster.admin.watch(Pods, watch)) {
    if (type === 'ADDED' && times.push(performance.now()) === PODS) break;
  }
  await starting;
  return (times.length * 1000) / (times.at(-1) - times[0]);
}

async function wakeUp(cluster: IsolatedCluster): Promise<number> {
  const stored = (namespace: string) => cluster.admin.get(Pods, { namespace, name: 'single' });
  const isBound = async (namespace: string) => Boolean((await stored(namespace)).spec.nodeName);
  const spec = { nodeSelector: { 'kubernetes.io/hostname': 'contested' } };
  await cluster.create(node('contested'), pod('a/single', spec));
  await waitUntil('the node is taken', () => isBound('a'));
  await cluster.create(pod('b/single', spec));
  await waitUntil('the second pod waits', async () => Boolean((await stored('b')).status.conditions));
  const began = performance.now();
  await cluster.admin.delete(Pods, { namespace: 'a', name: 'single' });
  await waitUntil('the second pod is bound', () => isBound('b'));
  return performance.now() - began;
}

/** A fifth of the nodes run ordinary pods, so the reply has reasons to give. Nodes are as large as a kubelet's. */
async function filterAtScale(cluster: IsolatedCluster): Promise<Row[]> {
  const names = range(5000).map((index) => `ip-10-0-${index >> 8}-${index & 255}.eu-central-1.compute.internal`);
  const images = range(30).map((index) => ({
    names: [`example.com/app-${index}@sha256:${'0'.repeat(64)}`],
    sizeBytes: 1e8,
  }));
  await cluster.create(
    ...names.map((name) => node(name)).map((one) => ({ ...one, status: { ...one.status, images } })),
  );
  await cluster.create(...range(5000).map((index) => pod(`default/p${index}`, { nodeName: names[index % 1000] })));
  const { pid } = await cluster.spawnExtender();

  const client = new Client(cluster.url);
  const body = JSON.stringify({ Pod: pod('a/p'), Nodes: null, NodeNames: names });
  const samples: number[] = [];
  let peakKb = 0;
  for (const index of range(1000)) {
    const began = performance.now();
    const reply = await (await client.request({ method: 'POST', path: '/filter', body })).body.text();
    samples.push(performance.now() - began);
    if (index % 50 > 0) continue;
    if (JSON.parse(reply).NodeNames?.length !== 4000) throw new Error(`Wrong reply: ${reply.slice(0, 200)}`);
    peakKb = Math.max(peakKb, Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])));
  }
  await client.close();
  const [p50, megabytes] = [percentile(samples, 0.5), (peakKb * 1024) / 1e6];
  return [
    {
      work: 'Extender: filter of 5,000 nodes, p50',
      measured: `${p50.toFixed(1)} ms`,
      target: 'under 5 ms',
      met: p50 < 5,
    },
    {
      work: 'Extender: memory with 5,000 nodes and pods',
      measured: `${megabytes.toFixed(0)} MB`,
      target: 'under 200 MB',
      met: megabytes < 200,
    },
  ];
}
