import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { ControlPlanes, PlaneLabel } from '../../src/api/control-plane.ts';
import { FULL_RIGHTS } from '../../src/api/rights.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/connection.ts';
import { Discovery } from '../../src/kube/discovery.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { spawnBerth } from '../support/berth.ts';
import { objectOf, profile, provider, purpose } from '../support/objects.ts';
import type { Row } from './row.ts';

const PLANES = 100;
const CLIENTS = 16;
const patient = { timeoutMs: 180_000 };

const plane = (name, labels = {}) =>
  objectOf(ControlPlanes, name, { iam: { tokens: [{ name: 'admin', ...FULL_RIGHTS }] } }, { labels });

async function timed(work: string, targetS: number, run: () => Promise<unknown>): Promise<Row> {
  const began = performance.now();
  await run();
  const seconds = (performance.now() - began) / 1000;
  return { work, measured: `${seconds.toFixed(1)} s`, target: `≤ ${targetS} s`, met: seconds <= targetS };
}

/** Against `berth dev` as a process, with an onboarding cluster of its own. */
export async function run(): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), 'berth-bench-'));
  const dev = spawnBerth(['dev', '--dir', dir]);
  const clients: KubeClient[] = [];
  try {
    const isReady = () => {
      if (dev.child.exitCode !== null) throw new Error(dev.stderr);
      return dev.stdout.includes('Berth is ready');
    };
    const start = await timed('berth dev with an onboarding cluster, until ready', 15, () =>
      waitUntil('Berth is ready', isReady, patient),
    );
    for (const file of ['kubeconfig', 'onboarding.kubeconfig']) {
      clients.push(new KubeClient(await loadConnection({ kubeconfig: join(dir, file) })));
    }
    const [platform, onboarding] = clients;
    return [start, await one(onboarding), await many(platform, onboarding)];
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    dev.child.kill('SIGINT');
    await dev.exited;
    await rm(dir, { recursive: true, force: true });
  }
}

function one(onboarding: KubeClient): Promise<Row> {
  return timed('A ControlPlane on a new local cluster, until Ready', 20, async () => {
    const { metadata } = await onboarding.create(ControlPlanes, plane('first'));
    await waitUntil(
      'it is Ready',
      async () => (await onboarding.get(ControlPlanes, metadata)).status?.phase === 'Ready',
      patient,
    );
  });
}

async function many(platform: KubeClient, onboarding: KubeClient): Promise<Row> {
  const discovery = new Discovery(platform);
  const idle = purpose('idle', { template: { spec: { class: 'idle', tenancy: 'Exclusive' } } });
  for (const object of [provider('idle'), profile('idle', 'idle'), idle])
    await platform.create(await discovery.kindOf(object), object);
  const planes = Array.from({ length: PLANES }, (_, index) =>
    plane(`plane-${index}`, { [PlaneLabel.purpose]: 'idle' }),
  );
  const isOffered = () => onboarding.create(ControlPlanes, planes[0], { dryRun: true }).then(Boolean, () => false);
  await waitUntil('the purpose is offered', isOffered);

  const fieldSelector = 'spec.purpose=idle,status.phase=Granted';
  const { resourceVersion } = await platform.list(ClusterRequests, { fieldSelector });
  return timed(`${PLANES} ControlPlanes, until their requests are granted`, 10, async () => {
    const limit = pLimit(CLIENTS);
    await Promise.all(planes.map((object) => limit(() => onboarding.create(ControlPlanes, object))));
    const granted = new Set();
    const watch = { fieldSelector, resourceVersion, timeoutSeconds: 180, silenceMs: 180_000 };
    for await (const { type, object } of platform.watch(ClusterRequests, watch)) {
      if (type === 'ADDED' && granted.add(object.metadata.uid).size === PLANES) return;
    }
    throw new Error(`Only ${granted.size} of ${PLANES} requests were granted.`);
  });
}
