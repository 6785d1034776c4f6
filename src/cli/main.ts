#!/usr/bin/env node
import { messageOf } from '../kube/errors.ts';
import { asKubectlReads } from './flags.ts';
import { endQuietlyOnClosedPipe } from './output.ts';
import { berthProgram } from './program.ts';

endQuietlyOnClosedPipe();
try {
  const name = process.argv[1]?.endsWith('kubectl-berth') ? 'kubectl berth' : 'berth';
  await berthProgram(name).parseAsync(process.argv.map(asKubectlReads));
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
