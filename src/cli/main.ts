#!/usr/bin/env node
import { messageOf } from '../kube/errors.ts';
import { endQuietlyOnClosedPipe } from './output.ts';
import { berthProgram } from './program.ts';

endQuietlyOnClosedPipe();
try {
  await berthProgram(process.argv[1]?.endsWith('kubectl-berth') ? 'kubectl berth' : 'berth').parseAsync();
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
