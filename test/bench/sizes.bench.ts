import { dryRun, startFleet } from './fleet.ts';
import { residentMb } from './gauges.ts';
import { compare, type Row } from './row.ts';
import { interleave, registerSides, startFloor, untilFloorAnswers } from './sides.ts';

const SIZES = [1000, 2000, 3000, 4000, 5000];

/** The points of the plots in the docs. */
export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const size of SIZES) {
    const land = await startFleet(size);
    const floor = await startFloor(land.certDir);
    try {
      const berth = await land.spawnReplica([]);
      await registerSides(land, { berth: berth.port, floor: floor.port });
      await untilFloorAnswers(land);
      const calls = ['berth', 'floor'].map((side) => () => dryRun(land, side));
      const [ours, theirs] = await interleave(calls, { each: 200 });
      rows.push({
        work: `Among ${size} clusters: dry run, p50 to the floor; memory`,
        measured: `${compare(ours, theirs).text}; ${residentMb(berth.running.child.pid).toFixed(0)} MB`,
        target: '',
      });
    } finally {
      floor.stop();
      await land.stop();
    }
  }
  return rows;
}
