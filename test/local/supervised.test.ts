import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Supervised, type SupervisedOptions } from '../../src/processes/supervised.ts';

const PATIENT = { timeout: 30_000 };

/** The script runs in a folder of its own, and serves once it has written its pid to the file `up`. */
function supervise(script: string, options: Partial<SupervisedOptions> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'berth-supervised-'));
  const pid = () => (existsSync(join(dir, 'up')) ? Number(readFileSync(join(dir, 'up'), 'utf8')) : 0);
  const program = new Supervised({
    name: 'demo',
    command: '/bin/sh',
    args: ['-c', `cd "$0"; ${script}`, dir],
    logFile: join(dir, 'demo.log'),
    probe: async () => pid() > 0,
    graceMs: 50,
    ...options,
  });
  onTestFinished(async () => {
    await program.stop();
    rmSync(dir, { recursive: true });
  });
  return { program, dir, pid };
}

test('a program that cannot be run fails the start', async () => {
  const { program } = supervise('', { command: '/nonexistent/demo' });
  await expect(program.start()).rejects.toThrow(/^demo exited with code 12[67].*nonexistent/);
});

test('a program that ignores SIGTERM is killed', async () => {
  const { program, pid } = supervise('trap "" TERM; echo $$ >up; exec sleep 600');
  await program.start();
  await program.stop();
  expect(() => process.kill(pid(), 0)).toThrow('ESRCH');
});

test('a program leads its own process group, which Ctrl-C does not reach', async () => {
  const { program, pid } = supervise('echo $$ >up; exec sleep 600');
  await program.start();
  expect(process.kill(-pid(), 0)).toBe(true);
});

test('an aborted start leaves no process', async () => {
  const abort = new AbortController();
  const { program, pid } = supervise('echo $$ >up; exec sleep 600', {
    probe: async () => {
      if (pid() > 0) abort.abort();
      return false;
    },
  });
  await expect(program.start(abort.signal)).rejects.toThrow('demo was not ready when the start was aborted');
  expect(() => process.kill(pid(), 0)).toThrow('ESRCH');
});

test('a program that keeps failing is reported with its cause until it recovers', PATIENT, async () => {
  const { program, dir, pid } = supervise('[ -e broken ] && echo no disk && exit 3; echo $$ >up; exec sleep 600');
  await program.start();
  const first = pid();
  writeFileSync(join(dir, 'broken'), '');
  rmSync(join(dir, 'up'));
  process.kill(first, 'SIGKILL');
  await expect.poll(() => program.problem, PATIENT).toContain('demo exited with code 3 after logging: no disk');

  rmSync(join(dir, 'broken'));
  await expect.poll(() => program.problem, PATIENT).toBeUndefined();
});
