#!/usr/bin/env node
import { messageOf } from '../kube/errors.ts';
import { asKubectlReads } from './flags.ts';
import { endQuietlyOnClosedPipe } from './output.ts';
import { berthProgram } from './program.ts';
import { printError } from './terminal.ts';

endQuietlyOnClosedPipe();
try {
  const name = process.argv[1]?.endsWith('kubectl-berth') ? 'kubectl berth' : 'berth';
  await berthProgram(name).parseAsync(process.argv.map(asKubectlReads));
} catch (error) {
  printError(messageOf(error));
  process.exitCode = 1;
}
