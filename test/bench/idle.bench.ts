import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { BERTH_MAIN } from '../support/berth.ts';
import { startLandscape } from '../support/landscape.ts';
import { residentMb } from './gauges.ts';
import { compare, memoryUnder, type Row, ratioAtMost } from './row.ts';
import { interleave } from './sides.ts';

const REST_S = 30;

/** What Berth costs when it has nothing to do. */
export async function run(): Promise<Row[]> {
  const calls = [
    [BERTH_MAIN, '--help'],
    ['--eval', '0'],
  ].map((args) => async () => execFileSync(process.execPath, args));
  const [help, bare] = await interleave(calls, { warmUp: 3, each: 10 });

  const land = await startLandscape({ preset: 'single', class: 'local' });
  try {
    const { running } = await land.spawnReplica([]);
    await setTimeout(REST_S * 1000);
    const limit = process.versions.node.startsWith('20.') ? 100 : 115;
    return [
      ratioAtMost(2, 'berth --help, to bare node', compare(help, bare)),
      memoryUnder(limit, `Memory of berth run after ${REST_S} s of rest`, residentMb(running.child.pid)),
    ];
  } finally {
    await land.stop();
  }
}
