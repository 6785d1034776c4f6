import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ProcessLog, tellingLine } from '../../../src/processes/process-log.ts';

test.each([
  ['nothing', '\n', undefined],
  ['a plain last line', 'one\ntwo\n\n', 'two'],
  ['a flag error above usage text', `Error: unknown flag: --x\n${'  --flag\n'.repeat(99)}`, 'Error: unknown flag: --x'],
  ['a panic above its stack', 'panic: boom\n\ngoroutine 1:\nmain.go:1\n', 'panic: boom'],
  ['etcd', '2026-01-01 10:00:00.1 C | etcdmain: no space\n2026-01-01 10:00:00.2 I | bye\n', 'etcdmain: no space'],
  ['a recent error', 'E0101 10:00:00.1   12 a.go:1] broken\nI0101 10:00:00.2   12 a.go:2] bye\n', 'broken'],
  ['an error long ago', `E0101 10:00:00.1 12 a.go:1] old\n${'I0101 10:00:00.2 12 a.go:2] fine\n'.repeat(9)}`, 'fine'],
])('the telling line of %s', (_, log, line) => {
  expect(tellingLine(log)).toBe(line);
});

test('a log keeps two files, however often and however long the program runs', () => {
  const dir = mkdtempSync(join(tmpdir(), 'berth-log-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const log = new ProcessLog(join(dir, 'a.log'));

  for (const run of ['one', 'two', 'three']) log.begin((descriptor) => writeSync(descriptor, run));
  log.trim();
  expect(readdirSync(dir).map((name) => readFileSync(join(dir, name), 'utf8'))).toEqual(['three', 'two']);

  log.begin((descriptor) => {
    truncateSync(log.path, 9 * 2 ** 20);
    log.trim();
    writeSync(descriptor, 'more');
  });
  expect(statSync(log.path).size).toBe(4);
});
