import assert from 'node:assert';
import { Clusters } from '../../src/api/cluster.ts';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { Purposes } from '../../src/api/purpose.ts';
import type { TestLandscape } from '../support/landscape.ts';
import { dryRun, startFleet } from './fleet.ts';
import { residentMb, timed } from './gauges.ts';
import { compare, memoryUnder, type Row, ratioAtMost } from './row.ts';
import { interleave, registerSides } from './sides.ts';

const [SMALL, LARGE] = [300, 5000];
const STARTS = 3;
const STRATEGIES = ['Balanced', 'Pack', 'Simple', 'Random'];

/** Two landscapes side by side, each with its own API server and Berth. */
export async function run(): Promise<Row[]> {
  const lands = [await startFleet(LARGE), await startFleet(SMALL)];
  const [large, small] = lands;
  const size = `${LARGE} clusters and ${LARGE * 10} requests`;
  try {
    const rows = [ratioAtMost(1.5, `Start to ready with ${size}, to listing them`, await startToReady(large))];
    const replicas = [await large.spawnReplica([]), await small.spawnReplica([])];
    for (const [i, land] of lands.entries()) await registerSides(land, { berth: replicas[i].port });

    const measure = async (what: string, call: (land: TestLandscape) => Promise<unknown>) => {
      const warmUp = rows.length === 1 ? 1500 : 200;
      const calls = lands.map((land) => () => call(land));
      const [many, few] = await interleave(calls, { warmUp, each: 100 });
      rows.push(ratioAtMost(1.15, `Dry run among ${size}, p50 to that among ${SMALL}: ${what}`, compare(many, few)));
    };
    for (const strategy of STRATEGIES) {
      for (const land of lands) await land.patch(Purposes, 'workload', { spec: { strategy } });
      await measure(strategy, async (land) => assert.ok((await dryRun(land, 'berth')).spec.clusterRef));
    }
    await measure('a refusal', (land) => assert.rejects(dryRun(land, 'berth', '17'), /request-fits/));
    return [...rows, memoryUnder(400, `Memory with ${size}`, residentMb(replicas[0].running.child.pid))];
  } finally {
    for (const land of lands) await land.stop();
  }
}

async function startToReady(land: TestLandscape) {
  const [starts, lists] = [[], []];
  for (let round = 0; round < STARTS; round++) {
    lists.push([await timed(() => Promise.all([Clusters, ClusterRequests].map((kind) => land.admin.list(kind))))]);
    const starting = land.spawnReplica([]);
    starts.push([await timed(() => starting)]);
    await (await starting).stop();
  }
  return compare(starts, lists);
}
