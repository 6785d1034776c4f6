import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { DEFINITIONS } from '../../../src/api/definitions.ts';
import { fieldsOf } from '../../../src/api/fields.ts';
import { Annotation, Finalizer, Label } from '../../../src/api/keys.ts';
import { explainRequest } from '../../../src/audit/explain/request.ts';
import { readFileObjects } from '../../../src/audit/files/read.ts';
import { Inventory } from '../../../src/audit/inventory.ts';
import { auditFiles } from '../../../src/audit/report.ts';
import { statusOf } from '../../../src/audit/status.ts';
import { berthProgram } from '../../../src/cli/program.ts';
import { devFolder } from '../../../src/dev/folder.ts';
import { readShipped } from '../../../src/documents/shipped.ts';
import { RULE_IDS } from '../../../src/landscape/rules/rules.ts';
import { VALUES } from '../../../src/landscape/sets/values.ts';
import { NOW } from '../../support/audit.ts';
import { commandsOf } from '../../support/commands.ts';

// What programs rely on, a line each. "vitest -u" adds what is new to surface.txt, and never takes a line out.

const STORED = 'test/cluster/compat/stored';

const commands = () =>
  commandsOf(berthProgram()).flatMap(([name, { options }]) => [
    name,
    ...options.flatMap(({ short, long, argChoices = [] }) =>
      [short, long, ...argChoices.map((choice) => `${long}=${choice}`)]
        .filter(Boolean)
        .map((flag) => `${name} ${flag}`),
    ),
  ]);

const kinds = () =>
  DEFINITIONS.flatMap((definition) => {
    const { kind, apiVersion, plural, namespaced, shortNames = [] } = definition;
    const fields = fieldsOf(definition).flatMap(({ path, type, required, schema }) => [
      `${path} is ${type}${required ? '' : ', optional'}`,
      ...(schema.enum ?? []).map((value) => `${path} may be ${value}`),
    ]);
    const names = [plural, ...shortNames].map((name) => `${apiVersion} ${name}${namespaced ? ', namespaced' : ''}`);
    return [...names, ...fields].map((line) => `kind ${kind} ${line}`);
  });

async function routes() {
  const text = JSON.stringify(await readShipped('webhooks', 'berth-system'));
  return [...text.matchAll(/"(?:path|\w+Verb)":"\/?(\w+)"/g)].map(([, route]) => `route /${route}`);
}

function keysIn(value, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => keysIn(item, `${path}[]`));
  if (value && typeof value === 'object')
    return Object.entries(value).flatMap(([key, item]) => keysIn(item, `${path}.${key}`));
  return value === undefined ? [] : [`${path} is ${typeof value}`];
}

async function outputs() {
  const stored = await readFileObjects([STORED], 'default');
  const syncs = (await readShipped(STORED, 'berth-system')).filter(({ kind }) => kind === 'ResourceSync');
  const { landscape } = new Inventory(
    NOW,
    stored.map(({ object }) => object),
  );
  return [
    ...keysIn(auditFiles(stored, NOW), 'json audit '),
    ...keysIn(auditFiles(await readFileObjects(['examples/audit'], 'default'), NOW), 'json audit '),
    ...keysIn(statusOf(landscape, syncs), 'json status '),
    ...keysIn(explainRequest(landscape.requests.get('default/database'), landscape), 'json explain '),
  ];
}

test('the public surface only grows', async () => {
  const today = new Set([
    ...commands(),
    ...kinds(),
    ...(await routes()),
    ...(await outputs()),
    ...RULE_IDS.map((id) => `rule ${id}`),
    ...[...VALUES.keys()].map((name) => `template value ${name}`),
    ...[Label, Annotation, Finalizer].flatMap(Object.values).map((key) => `key ${key}`),
    ...Object.values(devFolder('/dev-folder')).map((path) => `file ${path}`),
  ]);
  const promised = (await readFile(new URL('surface.txt', import.meta.url), 'utf8')).split('\n').filter(Boolean);
  expect(
    promised.filter((line) => !today.has(line)),
    'no longer there',
  ).toEqual([]);
  // A new rule need not touch this file. Its own test guards it, and the next update records it.
  const updating = expect.getState().snapshotState.snapshotUpdateState === 'all';
  const recorded = [...today].filter((line) => updating || !line.startsWith('rule ') || promised.includes(line));
  await expect(`${recorded.sort().join('\n')}\n`).toMatchFileSnapshot('surface.txt');
});
