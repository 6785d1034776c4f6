import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import type { TestLandscape } from '../support/landscape.ts';
import { needs, request } from '../support/objects.ts';
import { dryRun, startFleet } from './fleet.ts';
import { timed } from './gauges.ts';
import { compare, type Row, ratioAtMost } from './row.ts';
import { interleave, registerSides, startFloor, untilFloorAnswers } from './sides.ts';

const CLUSTERS = 300;
const [ROUNDS, CREATES] = [6, 150];

/** What Berth adds to a create, over a webhook that does nothing. */
export async function run(): Promise<Row[]> {
  const land = await startFleet(CLUSTERS);
  const floor = await startFloor(land.certDir);
  try {
    const berth = await land.spawnReplica([]);
    await registerSides(land, { berth: berth.port, floor: floor.port });
    await untilFloorAnswers(land);
    assert.match((await dryRun(land, 'berth')).spec.clusterRef.name, /^fleet-/);

    const [ours, theirs] = await interleave([() => dryRun(land, 'berth'), () => dryRun(land, 'floor')]);
    const real = await realCreates(land);
    const among = `Dry-run create among ${CLUSTERS} clusters`;
    return [
      ratioAtMost(1.1, `${among}, p50 to the floor`, compare(ours, theirs)),
      ratioAtMost(1.5, `${among}, p99 to the floor`, compare(ours, theirs, { share: 0.99 })),
      ratioAtMost(1.35, 'Real creates with the binder at work, p50 to the floor', compare(real.berth, real.floor)),
    ];
  } finally {
    floor.stop();
    await land.stop();
  }
}

/**
 * The floor has an API server of its own here, or the binder would work on its requests too. The sides take turns by
 * rounds: call by call, the binder's writes would slow the floor and not Berth.
 */
async function realCreates(land: TestLandscape) {
  const lands = { berth: land, floor: await startFleet(CLUSTERS) };
  const floor = await startFloor(lands.floor.certDir);
  const times = { berth: [], floor: [] };
  try {
    await registerSides(lands.floor, { floor: floor.port });
    await untilFloorAnswers(lands.floor);
    await interleave([() => dryRun(lands.floor, 'floor')]);
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [side, rounds] of Object.entries(times)) {
        const samples = [];
        for (let i = 0; i < CREATES; i++) {
          const wish = request(`${side}/r${round}-${i}`, 'workload', needs({ cpu: '250m', memory: '1Gi' }));
          samples.push(await timed(() => lands[side].admin.create(ClusterRequests, wish)));
        }
        if (side === 'berth') await land.granted(`berth/r${round}-${CREATES - 1}`);
        if (round > 0) rounds.push(samples);
        await setTimeout(200);
      }
    }
    return times;
  } finally {
    floor.stop();
    await lands.floor.stop();
  }
}
