import { type ChildProcess, spawn } from 'node:child_process';

/**
 * Leaves a watcher behind and then becomes the program, so that the pid and the exit status are the program's own.
 * The watcher reads a pipe that only we hold. The kernel closes it however we end, and Node closes it when the
 * program ends; the watcher then kills the process group, itself included.
 */
const WRAPPER = `
exec 3<&0 </dev/null
/bin/sh -c 'read -r _; kill -s KILL 0' <&3 >/dev/null 2>&1 &
exec "$@" 3<&-
`;

export interface TetherOptions {
  /** Where stdout and stderr go: a file descriptor, or pipes. */
  output: number | 'pipe';
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

/** Starts a program that cannot outlive this process, and that the terminal's Ctrl-C does not reach. */
export function spawnTethered(command: string, args: string[], { output, ...options }: TetherOptions): ChildProcess {
  return spawn('/bin/sh', ['-c', WRAPPER, 'sh', command, ...args], {
    detached: true,
    stdio: ['pipe', output, output],
    ...options,
  });
}

/** Resolves, and never rejects, with how the process ended, as in "exited with code 1". */
export function ending(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(`could not run (${error.message})`));
    child.on('close', (code, signal) => resolve(signal ? `was killed by ${signal}` : `exited with code ${code}`));
  });
}
