import { ConfigMaps } from '../../src/api/core.ts';
import { ResourceSets } from '../../src/api/resource-set.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startForeignProvider } from '../support/foreign-provider.ts';
import { startLandscape } from '../support/landscape.ts';
import { namespace, objectOf, provider, purpose } from '../support/objects.ts';
import { burst } from './burst.ts';
import { residentMb, timed } from './gauges.ts';
import { type Cost, type Row, tenfold } from './row.ts';
import { registerSides } from './sides.ts';

const REQUESTS = 10_000;
const OBJECTS = 1000;

/** Each size gets a landscape and a Berth of its own. */
export async function run(): Promise<Row[]> {
  return [
    tenfold(`Granting ${REQUESTS} requests, to a tenth`, await placing(REQUESTS), await placing(REQUESTS / 10)),
    tenfold(`Syncing ${OBJECTS} objects, to a tenth`, await syncing(OBJECTS), await syncing(OBJECTS / 10)),
  ];
}

async function placing(count: number): Promise<Cost> {
  const land = await startLandscape();
  try {
    const { port, running } = await land.spawnReplica([]);
    const spec = { tenancyCount: 10, template: { spec: { class: 'inert' } } };
    await land.create(namespace('berth'), provider('inert'), purpose('workload', { ...spec, maxClusters: count }));
    await registerSides(land, { berth: port });
    const { rate } = await burst(land.admin, 'workload', count);
    return { seconds: count / rate, mb: residentMb(running.child.pid) };
  } finally {
    await land.stop();
  }
}

async function syncing(count: number): Promise<Cost> {
  const land = await startLandscape();
  const { running } = await land.spawnReplica(['--controllers=sync']);
  const foreign = await startForeignProvider(land);
  try {
    const resources = Array.from({ length: count }, (_, i) => ({
      ...objectOf(ConfigMaps, `map-${i}`, undefined),
      data: { key: 'value' },
    }));
    await land.create(objectOf(ResourceSets, 'many', { mode: 'Required', resources }));
    await foreign.addCluster('one');
    await foreign.grant('one', { server: foreign.plane.url, ca: foreign.plane.ca });
    const isApplied = async () => {
      const status = await foreign.statusOf('one');
      return status?.phase === 'Applied' && status.userCluster?.inventory.length >= count;
    };
    const ms = await timed(() => waitUntil('all are applied', isApplied));
    return { seconds: ms / 1000, mb: residentMb(running.child.pid) };
  } finally {
    await land.stop();
    await foreign.stop();
  }
}
