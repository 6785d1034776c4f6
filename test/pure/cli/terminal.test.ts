import { WriteStream } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { colourOf } from '../../../src/audit/colour.ts';
import { html } from '../../../src/audit/output/markup.ts';
import { table } from '../../../src/audit/table.ts';
import { formatted } from '../../../src/cli/output.ts';
import { mistakeIn } from '../../../src/cli/program.ts';
import { hasColour, printable } from '../../../src/cli/terminal.ts';

test.each([
  [true, { TERM: 'xterm' }, true],
  [true, { TERM: 'xterm', NO_COLOR: '1' }, false],
  [true, { TERM: 'xterm', NO_COLOR: '1', FORCE_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [undefined, { TERM: 'xterm', FORCE_COLOR: '1' }, false],
])('with isTTY %s and %j, colour is %s', (isTTY, env, expected) => {
  expect(hasColour({ isTTY, hasColors: WriteStream.prototype.hasColors }, env)).toBe(expected);
});

test.each([
  ['PHASE', 'Ready', 'green'],
  ['PHASE', 'Ready,Unschedulable', 'yellow'],
  ['STATE', 'Failed', 'red'],
  ['VIOLATION', 'capacity', 'red'],
  ['PHASE', '-', undefined],
  ['PURPOSE', 'yes', undefined],
])('under %s, "%s" is %s', (column, cell, expected) => {
  expect(colourOf(column, cell)).toBe(expected);
});

test('colour moves no column, and leaves the header plain', () => {
  const header = ['NOTICE', 'PHASE', 'READY'];
  const rows = [['a', 'Ready', 'no'], ['a longer one', 'Progressing', 'yes'], ['short']];
  const coloured = table(header, rows, true);
  expect(coloured).toMatch(/^NOTICE +PHASE +READY\n/);
  expect(coloured).toContain('\x1b[32mReady\x1b[39m');
  expect(stripVTControlCharacters(coloured)).toBe(table(header, rows));
});

const CONTROLS = String.fromCharCode(...Array(0xa0).keys()).match(/\p{Cc}/gu);
const RAW = /[^\P{Cc}\n]/u;

test.each([
  ['a message', printable],
  ['a table', (text) => table(['PHASE'], [[text]], true)],
  ['a page', (text) => html`${text}`.text],
])('no control character gets through %s', (_, show) => {
  expect(show(CONTROLS.join('x'))).not.toMatch(RAW);
});

test.each([
  ['json', JSON.parse],
  ['yaml', load],
] as const)('%s escapes control characters, and keeps them', async (format, read) => {
  // A tab steers nothing, and YAML keeps it as it is.
  const value = Object.fromEntries(CONTROLS.filter((c) => c !== '\t').map((c) => [`a${c}b`, `a${c}b\nc`]));
  const text = await formatted(value, format, () => '');
  expect(text).not.toMatch(RAW);
  expect(read(text)).toEqual(value);
});

test.each([
  ["error: unknown option '--wach'\n(Did you mean --watch?)\n", "unknown option '--wach'. Did you mean --watch?"],
  ["error: missing required argument 'name'\n", "missing required argument 'name'."],
  ["error: option '-n' argument 'A' is invalid. Use digits.\n", "option '-n' argument 'A' is invalid. Use digits."],
])('%j becomes one line that says where to look', (text, expected) => {
  expect(mistakeIn(text, 'berth status')).toBe(`${expected} See "berth status --help".`);
});
