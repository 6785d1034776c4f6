import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startLandscape } from '../support/landscape.ts';
import { cluster, namespace, needs, provider, purpose, request } from '../support/objects.ts';
import type { Row } from './row.ts';
import { compare, interleave, registerSides, startFloor } from './sides.ts';

const CLUSTERS = 300;

export async function run(): Promise<Row[]> {
  const land = await startLandscape();
  const floor = await startFloor(land.certDir);
  try {
    const berth = await land.spawnReplica([]);
    await land.create(namespace('berth'), namespace('floor'), provider('inert'), purpose('workload'));
    for (let i = 0; i < CLUSTERS; i++) {
      const name = `fleet-${String(i).padStart(3, '0')}`;
      await land.create(
        cluster(name, { class: 'inert', purposes: ['workload'], capacity: { cpu: 16, memory: '64Gi' } }),
      );
      await land.create(request(name, 'workload', needs({ cpu: 1 + (i % 12), memory: '4Gi' })));
    }
    await land.granted(`fleet-${CLUSTERS - 1}`);
    await setTimeout(10_000);
    const idleMb = (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(berth.running.child.pid)])) * 1024) / 1e6;

    await registerSides(land, { berth: berth.port, floor: floor.port });
    const dryRun = (side) => () =>
      land.admin.create(ClusterRequests, request(`${side}/probe`, 'workload', needs({ cpu: '250m', memory: '1Gi' })), {
        dryRun: true,
      });
    const isFloors = async () =>
      (await dryRun('floor')().catch(() => undefined))?.spec.clusterRef?.name === 'fleet-000';
    await waitUntil('the floor is registered', isFloors);
    const [ours, theirs] = await interleave([dryRun('berth'), dryRun('floor')]);
    assert.match((await dryRun('berth')()).spec.clusterRef.name, /^fleet-/);

    const { ratio, text } = compare(ours, theirs);
    return [
      {
        work: `Dry-run create among ${CLUSTERS} clusters, p50 to the floor`,
        measured: text,
        target: '1.3×',
        met: ratio <= 1.3,
      },
      {
        work: `Idle RSS of berth run, ${CLUSTERS} clusters`,
        measured: `${idleMb.toFixed(0)} MB`,
        target: '160 MB',
        met: idleMb < 160,
      },
    ];
  } finally {
    floor.stop();
    await land.stop();
  }
}
