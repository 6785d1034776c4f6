import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startLandscape } from '../support/landscape.ts';
import { namespace, needs, provider, purpose, request } from '../support/objects.ts';
import { amongClients } from './clients.ts';
import { residentMb } from './gauges.ts';
import { percentile, type Row } from './row.ts';
import { registerSides } from './sides.ts';

const WAVE = 500;
const GROWTH_MB = 10;

/** Waves of requests come and go, and take their clusters with them. No name is used twice. */
export async function run({ churn }: { churn: string }): Promise<Row[]> {
  const land = await startLandscape();
  try {
    const berth = await land.spawnReplica(['--log-level=warn']);
    const template = { spec: { class: 'inert', capacity: { cpu: 16 } } };
    await land.create(namespace('berth'), provider('inert'), purpose('workload', { template }));
    await registerSides(land, { berth: berth.port });

    const samples = [];
    for (let wave = 0; wave < Number(churn) / 2 / WAVE; wave++) {
      const wishes = Array.from({ length: WAVE }, (_, i) =>
        request(`berth/r${wave}-${i}`, 'workload', needs({ cpu: '250m' })),
      );
      await amongClients(wishes, (wish) => land.admin.create(ClusterRequests, wish));
      await land.granted(`berth/r${wave}-${WAVE - 1}`);
      await amongClients(wishes, (wish) => land.admin.delete(ClusterRequests, wish.metadata));
      await waitUntil('the wave is gone', async () => (await land.admin.list(ClusterRequests)).items.length === 0);
      samples.push(residentMb(berth.running.child.pid));
    }
    // In the first quarter the heap is still finding its size.
    const quarter = Math.ceil(samples.length / 4);
    const [early, late] = [samples.slice(quarter, 2 * quarter), samples.slice(-quarter)].map((part) =>
      percentile(part, 0.5),
    );
    return [
      {
        work: `Memory over ${churn} creates and deletes, second quarter and last`,
        measured: `${early.toFixed(0)} MB and ${late.toFixed(0)} MB`,
        target: `${GROWTH_MB} MB more`,
        met: late - early < GROWTH_MB,
      },
    ];
  } finally {
    await land.stop();
  }
}
