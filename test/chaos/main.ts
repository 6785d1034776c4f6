import { parseArgs } from 'node:util';
import { runChaos } from './chaos.ts';

// make chaos ARGS='--seed 7 --faults 200'

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, faults: { type: 'string', default: '60' } },
});
const [seed, faults] = [Number(values.seed), Number(values.faults)];
if (!Number.isInteger(seed) || !Number.isInteger(faults) || faults < 1) {
  console.error('error: --seed and --faults take whole numbers, and there must be a fault.');
  process.exit(2);
}

const { broken, summary } = await runChaos({ seed, faults, report: console.log });
console.log(summary);
for (const line of broken) console.log(`BROKEN ${line}`);
console.log(broken.length === 0 ? 'Every promise held.' : `The same faults again: --seed ${seed} --faults ${faults}`);
process.exitCode = broken.length === 0 ? 0 : 1;
