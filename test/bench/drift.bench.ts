import { setTimeout } from 'node:timers/promises';
import { pino } from 'pino';
import { ConfigMaps } from '../../src/api/core.ts';
import { ResourceSets } from '../../src/api/resource-set.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { Informer } from '../../src/runtime/informer.ts';
import { spawnBerth } from '../support/berth.ts';
import { type ForeignProvider, startForeignProvider } from '../support/foreign-provider.ts';
import { startLandscape, type TestLandscape } from '../support/landscape.ts';
import { objectOf } from '../support/objects.ts';
import { residentMb, writesSoFar } from './gauges.ts';
import { memoryUnder, percentile, type Row } from './row.ts';

const ROUNDS = 50;
/** V8 gives back some 40 MB in an idle process. Both counts must be large enough to have made it take that again. */
const [FEW, MANY] = [40, 120];
/** Longer than any timeout between sync and a cluster. */
const REST_S = 180;

const probe = objectOf(ConfigMaps, 'probe', undefined);

/** How fast drift is repaired, what rest costs, and what a further cluster costs. Berth is a process of its own. */
export async function run(): Promise<Row[]> {
  const landscape = await startLandscape();
  const { running } = await landscape.spawnReplica(['--controllers=sync']);
  const foreign = await startForeignProvider(landscape, { controllerManager: true });
  const watching = new AbortController();
  try {
    await selectForeignClusters(landscape);
    const objects = await addClusters(foreign, 0, 1);
    const probes = new Informer(foreign.admin, ConfigMaps, { namespace: 'default', log: pino({ enabled: false }) });
    await probes.start(watching.signal);
    const edit = () =>
      timeRepair(probes, () => foreign.admin.patch(ConfigMaps, probe.metadata, { data: { key: 'edited' } }));
    const remove = () => timeRepair(probes, () => foreign.admin.delete(ConfigMaps, probe.metadata));

    const [edits, deletions] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      edits.push(await edit());
      deletions.push(await remove());
      // The guard against fights allows a burst, and then two writes a second.
      await setTimeout(100);
    }
    const writes = await writesAtRest(landscape, foreign);
    const rested = [await edit(), await remove()];

    await addClusters(foreign, 1, FEW);
    const few = await settledMb(running.child.pid);
    await addClusters(foreign, FEW, MANY);
    const each = ((await settledMb(running.child.pid)) - few) / (MANY - FEW);
    const dedicated = await dedicatedMb(landscape, foreign);
    return [
      repairRow('An edited object is back', edits),
      repairRow('A deleted object is back', deletions),
      {
        work: `The same after ${REST_S} s of rest`,
        measured: rested.map((ms) => `${Math.round(ms)} ms`).join(' and '),
        target: '1 s',
        met: Math.max(...rested) < 1000,
      },
      { work: `Writes by sync in ${REST_S} s of rest`, measured: String(writes), target: '0', met: writes === 0 },
      {
        work: `Resident memory for each further cluster of ${objects} objects, from ${FEW} to ${MANY}`,
        measured: `${each.toFixed(1)} MB`,
        target: '3 MB',
        met: each < 3,
      },
      memoryUnder(130, 'Memory of berth sync, for one such cluster', dedicated),
    ];
  } finally {
    watching.abort();
    await landscape.stop();
    await foreign.stop();
  }
}

/** The shipped sets, and an Addon whose one object the guard lets us delete. */
async function selectForeignClusters(landscape: TestLandscape): Promise<void> {
  for (const { metadata, spec } of (await landscape.admin.list(ResourceSets)).items) {
    if (spec.clusters?.classes?.includes('local')) {
      // The clusters share their objects, and would fight over one that holds a cluster's own name or certificate.
      const alike = JSON.stringify(spec.resources ?? [])
        .replaceAll('cluster.name ', 'cluster.class ')
        .replaceAll(/\$\{\{ certificates\..*?\}\}/g, btoa('alike'));
      await landscape.patch(ResourceSets, metadata.name, {
        spec: { clusters: { classes: ['foreign'] }, resources: JSON.parse(alike), certificates: null },
      });
    }
  }
  const resources = [{ ...probe, data: { key: 'value' } }];
  await landscape.create(objectOf(ResourceSets, 'probe', { mode: 'Addon', enabledByDefault: true, resources }));
}

/** They are all one control plane, but sync keeps connections, watches and objects for each. Returns their size. */
async function addClusters(foreign: ForeignProvider, from: number, to: number): Promise<number> {
  for (let index = from; index < to; index++) {
    const name = `cluster-${index}`;
    await foreign.addCluster(name);
    await foreign.grant(name, { server: foreign.plane.url, ca: foreign.plane.ca });
    await waitUntil(`${name} is stocked`, async () => (await foreign.statusOf(name))?.phase === 'Applied');
  }
  return (await foreign.statusOf('cluster-0')).userCluster.inventory.length;
}

/** From sending the change until a watch shows the object as it should be. */
async function timeRepair(probes, damage: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  const repaired = new Promise<number>((resolve) => {
    const unsubscribe = probes.onChange((next) => {
      if (next?.data?.key !== 'value') return;
      unsubscribe();
      resolve(performance.now() - began);
    });
  });
  await damage();
  return repaired;
}

function repairRow(work: string, times: number[]): Row {
  const [median, slowest] = [percentile(times, 0.5), Math.max(...times)];
  const measured = `median ${Math.round(median)} ms, slowest of ${times.length} ${Math.round(slowest)} ms`;
  return { work, measured, target: 'median 100 ms, all 1 s', met: median < 100 && slowest < 1000 };
}

async function writesAtRest(landscape: TestLandscape, foreign: ForeignProvider): Promise<number> {
  // In the user cluster Kubernetes' controllers write too, but they neither apply nor delete.
  const total = async () =>
    (await writesSoFar(landscape.admin)) + (await writesSoFar(foreign.admin, /verb="(APPLY|DELETE)"/));
  await setTimeout(3000);
  const before = await total();
  await setTimeout(REST_S * 1000);
  return (await total()) - before;
}

async function dedicatedMb(landscape: TestLandscape, foreign: ForeignProvider): Promise<number> {
  const { child, exited } = spawnBerth([
    'sync',
    '--cluster=default/cluster-0',
    `--kubeconfig=${landscape.plane.kubeconfig}`,
  ]);
  try {
    await waitUntil('it has taken over', async () => (await foreign.statusOf('cluster-0')).syncedBy !== 'fleet');
    return await settledMb(child.pid);
  } finally {
    child.kill();
    await exited;
  }
}

/** Once the garbage of starting has had time to be collected. */
async function settledMb(pid: number): Promise<number> {
  await setTimeout(30_000);
  return residentMb(pid);
}
