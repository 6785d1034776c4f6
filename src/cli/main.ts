#!/usr/bin/env node
// The certificate library needs this loaded first, and only the entry point can promise that in a bundle.
import 'reflect-metadata';
import { messageOf } from '../kube/errors.ts';
import { invocationOf } from './invocation.ts';
import { endQuietlyOnClosedPipe } from './output.ts';
import { berthProgram } from './program.ts';
import { printError } from './terminal.ts';

endQuietlyOnClosedPipe();
try {
  const { name, args } = invocationOf(process.argv);
  await berthProgram(name).parseAsync(args, { from: 'user' });
} catch (error) {
  printError(messageOf(error));
  process.exitCode = 1;
}
