import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { berth } from '../support/berth.ts';
import { denseObject, nestedAliases, SMALL_HEAP, several } from '../support/floods.ts';

// Each file is within the limits by itself.

const dir = mkdtempSync(join(tmpdir(), 'berth-limits-'));
afterAll(() => rmSync(dir, { recursive: true }));

function folderOf(files: Record<string, string>, bytes?: number): string {
  const folder = mkdtempSync(join(dir, 'input-'));
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(folder, name), text);
    if (bytes) truncateSync(join(folder, name), bytes);
  }
  return folder;
}

const INPUTS = {
  aliases: () => folderOf(several(40, (name) => nestedAliases(name, 5))),
  values: () => folderOf(several(40, (name) => denseObject(name, 300_000))),
  documents: () => folderOf(several(200, () => '--- 1\n'.repeat(1000))),
  text: () =>
    folderOf(
      several(70, () => '#'),
      1_000_000,
    ),
};

test.each([
  ['audit -f', 'aliases', 2, /more than [\d,]+ keys and values in all/],
  ['audit -f', 'values', 2, /more than [\d,]+ keys and values in all/],
  ['audit -f', 'documents', 2, /more than [\d,]+ documents or items in all/],
  ['audit -f', 'text', 2, /larger than 64 MiB in all/],
  ['explain -f', 'aliases', 1, /more than [\d,]+ keys and values in all/],
  ['addon import --dry-run many', 'aliases', 1, /aliases expand to more than 1 MiB in all/],
  ['addon import --dry-run many', 'documents', 1, /more than 1,000 documents or items in all/],
])('%s refuses files with too many %s', async (command, input, exitCode, message) => {
  const { code, stderr } = await berth([...command.split(' '), INPUTS[input]()], { env: SMALL_HEAP });
  expect(stderr).toMatch(/^error: .*n\d+\.yaml[^\n]*\n$/);
  expect(stderr).toMatch(message);
  expect(code).toBe(exitCode);
});

test('standard input counts with the files', async () => {
  const input = Object.values(several(10, (name) => nestedAliases(name, 5))).join('---\n');
  const folder = folderOf(several(10, (name) => nestedAliases(name, 5)));
  const { stderr } = await berth(['audit', '-f', '-', '-f', folder], { input });
  expect(stderr).toContain('aliases expand to more than 16 MiB in all');
});
