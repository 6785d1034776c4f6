import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFINITIONS } from '../../../src/api/definitions.ts';
import { fieldsOf } from '../../../src/api/fields.ts';
import { berthProgram } from '../../../src/cli/program.ts';
import { RULE_IDS } from '../../../src/landscape/rules/rules.ts';
import { commandsOf } from '../../support/commands.ts';

// The manual names nothing that does not exist.

const pagesIn = (dir) =>
  readdirSync(dir)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(dir, name));
const PAGES = [...pagesIn('.'), ...pagesIn('docs')];
const read = (path) => readFileSync(path, 'utf8');
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

const COMMANDS = commandsOf(berthProgram());
const flagsOf = (command) =>
  command ? [...command.options.map(({ long }) => long), ...flagsOf(command.parent)] : ['--help'];
const FIELDS = new Set(DEFINITIONS.flatMap(fieldsOf).map(({ path }) => path.replaceAll('[]', '')));

/** Fields that no schema lists, because they lie inside a free-form one. */
const FREE_FORM = new Set(['status.providerStatus.sets', 'status.providerStatus.values']);

const anchorsOf = (page) =>
  matches(read(page), /^#+ (.*)$/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(PAGES)('%s', (page) => {
  const text = read(page);
  const spans = matches(text.replace(/^```[\s\S]*?^```/gm, ''), /`([^`]+)`/g);

  test('has no broken link', () => {
    const broken = matches(text, /\]\((?!https:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('gives each command only its own flags', () => {
    const wrong = matches(text, /(?:^|`|\$ |\| |kubectl )(berth [a-z][^`|>#\n]*)/gm).filter((line) => {
      const [, command] = COMMANDS.slice(1).findLast(([name]) => `${line} `.startsWith(`${name} `)) ?? [];
      return !command || matches(line, / (--[\w-]+)/g).some((flag) => !flagsOf(command).includes(flag));
    });
    expect(wrong).toEqual([]);
  });

  test('names only flags, fields, files and make targets that exist', () => {
    const flags = new Set(COMMANDS.flatMap(([, command]) => flagsOf(command)));
    const exists = [
      [/^(--[\w-]+)/, (flag) => flags.has(flag)],
      [/^((?:spec|status)\.(?:[\w.]|\[\d*\])+)/, (path) => FIELDS.has(path.replace(/\[\d*\]/g, ''))],
      [/^((?:src|test|docs|examples|manifests|webhooks|certs|chart)\/[\w./-]*)$/, existsSync],
      [/^([\w-]+\/[\w/-]+\.ts)$/, (path) => ['.', 'src', 'src/landscape'].some((dir) => existsSync(join(dir, path)))],
      [/^make ([\w-]+)/, (target) => read('Makefile').includes(`\n${target}:`)],
    ];
    const unknown = exists.flatMap(([pattern, isKnown]) =>
      spans.flatMap((span) => pattern.exec(span)?.[1] ?? []).filter((name) => !isKnown(name) && !FREE_FORM.has(name)),
    );
    expect(unknown).toEqual([]);
  });
});

test('the README links every page', () => {
  expect(pagesIn('docs').filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('the rules page has a line for every rule', () => {
  const lines = read('docs/rules.md')
    .split('\n')
    .filter((line) => line.startsWith('| `'));
  expect(RULE_IDS.filter((id) => !lines.some((line) => line.split('|')[1].includes(`\`${id}\``)))).toEqual([]);
});
