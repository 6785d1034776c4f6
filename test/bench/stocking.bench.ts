import { Clusters } from '../../src/api/cluster.ts';
import { startStocked } from '../support/stocked.ts';
import { percentile, type Row } from './row.ts';

const CLUSTERS = 5;
const TARGET_MS = 5_000;

/** From a new local Cluster's Ready until sync reports every Required set as applied. */
export async function run(): Promise<Row[]> {
  const landscape = await startStocked();
  const times: number[] = [];
  let objects = 0;
  try {
    for (let round = 0; round < CLUSTERS; round++) {
      const added = await landscape.addCluster(`new-${round}`);
      await added.stocked();
      times.push(performance.now() - added.readyAt);
      objects = (await added.reports()).reduce((sum, report) => sum + report.objects, 0);
      await landscape.remove(Clusters, `new-${round}`);
    }
  } finally {
    await landscape.stop();
  }
  const [median, slowest] = [percentile(times, 0.5), Math.max(...times)];
  return [
    {
      work: `A Ready local cluster holds its ${objects} Required objects`,
      measured: `median ${Math.round(median)} ms, slowest of ${CLUSTERS} ${Math.round(slowest)} ms`,
      target: `${TARGET_MS / 1000} s`,
      met: slowest < TARGET_MS,
    },
  ];
}
