import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configFile } from '../../../src/api/config-file.ts';
import { DEFINITIONS } from '../../../src/api/definitions.ts';
import { fieldsOf } from '../../../src/api/fields.ts';
import { Annotation, BERTH_PREFIX, Finalizer, Label } from '../../../src/api/keys.ts';
import { ResourceSets } from '../../../src/api/resource-set.ts';
import { explainPod } from '../../../src/audit/explain/pod.ts';
import { explainRequest } from '../../../src/audit/explain/request.ts';
import { readFileObjects } from '../../../src/audit/files/read.ts';
import { Inventory } from '../../../src/audit/inventory.ts';
import { auditFiles } from '../../../src/audit/report.ts';
import { statusOf } from '../../../src/audit/status.ts';
import { berthProgram } from '../../../src/cli/program.ts';
import { devFolder } from '../../../src/dev/folder.ts';
import { readShipped } from '../../../src/documents/shipped.ts';
import { requestInfo } from '../../../src/landscape/request-info.ts';
import { RULE_IDS } from '../../../src/landscape/rules/rules.ts';
import { shapeOf } from '../../../src/landscape/shape.ts';
import { listAddons, listForCluster } from '../../../src/sets/addons/catalog.ts';
import { VALUES } from '../../../src/sets/model/values.ts';
import { NOW } from '../../support/audit.ts';
import { commandsOf } from '../../support/commands.ts';
import { stored as asStored, indexOf } from '../../support/index-of.ts';
import { node, pod, tenantNamespace } from '../../support/node-objects.ts';
import { cluster, needs, objectOf, provider, purpose, request } from '../../support/objects.ts';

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

/** Names that lie where they are used, in no list. */
function namesInSource() {
  const source = readdirSync('src', { recursive: true })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(`src/${path}`, 'utf8'))
    .join('');
  const all = (pattern, prefix) => [...source.matchAll(pattern)].map(([, name]) => prefix + name);
  return [
    ...all(/(?:path|\[0\]) [!=]== '(\/\w+)'/g, 'route '),
    ...all(/\bnotice\(\s*'([\w-]+)'/g, 'notice '),
    ...all(/'(berth_\w+)'/g, 'metric '),
    ...all(/`\$\{BERTH_PREFIX\}([\w-]+)`/g, `key ${BERTH_PREFIX}`),
  ];
}

function configKeys({ properties = {}, additionalProperties: values, items }, path = 'config '): string[] {
  if (items || values) return configKeys(items ?? values, path + (items ? '[]' : '.*'));
  return Object.entries(properties).flatMap(([key, shape]) => [
    `${path}.${key}`,
    ...configKeys(shape, `${path}.${key}`),
  ]);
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

/** What the stored objects give no cause for: trouble, pods and addons. */
async function furtherOutputs() {
  const [large, small] = [
    request('large', 'w', needs({ cpu: 2 })),
    cluster('a', { class: 'c', purposes: ['w'], capacity: { cpu: 1 } }),
  ];
  const landscape = indexOf(provider('c'), purpose('w'), small, large);
  const population = {
    nodes: [node('taken'), node('free')],
    namespaces: ['a', 'b'].map((name) => tenantNamespace(name, 'w', 'Tenant')),
    pods: [pod('b/other', { nodeName: 'taken' })],
  };
  const unscheduled = { ...pod('a/web'), status: { conditions: [{ type: 'PodScheduled', message: 'No node' }] } };
  const addon = asStored(objectOf(ResourceSets, 'addon', { mode: 'Addon', enabledByDefault: true }));
  const sync = {
    status: { userCluster: { sets: [{ name: 'addon', state: 'Applied', objects: 1, messages: ['m'] }] } },
  };
  const reads = {
    list: async (kind) => ({ items: [kind === ResourceSets ? addon : small] }),
    get: async ({ kind }) => (kind === 'Cluster' ? small : sync),
  };
  return [
    ...keysIn(statusOf(landscape), 'json status '),
    ...keysIn(explainRequest(requestInfo(asStored(large)), landscape), 'json explain '),
    ...keysIn(explainPod(unscheduled, population), 'json explain pod '),
    ...keysIn(explainPod(pod('a/web', { nodeName: 'free' }), population), 'json explain pod '),
    ...keysIn(await listAddons(reads), 'json addon list '),
    ...keysIn(await listForCluster(reads, 'default/a'), 'json addon list --cluster '),
  ];
}

test('the public surface only grows', async () => {
  const today = new Set([
    ...commands(),
    ...kinds(),
    ...(await routes()),
    ...(await outputs()),
    ...(await furtherOutputs()),
    ...namesInSource(),
    ...configKeys(shapeOf(configFile)),
    ...RULE_IDS.map((id) => `rule ${id}`),
    ...[...VALUES.keys()].map((name) => `template value ${name}`),
    ...[Label, Annotation, Finalizer].flatMap(Object.values).map((key) => `key ${key}`),
    ...Object.values(devFolder('/dev-folder')).map((path) => `file ${path}`),
  ]);
  const promised = readFileSync(new URL('surface.txt', import.meta.url), 'utf8')
    .split('\n')
    .filter(Boolean);
  expect(
    promised.filter((line) => !today.has(line)),
    'no longer there',
  ).toEqual([]);
  // A new rule need not touch this file. Its own test guards it, and the next update records it.
  const updating = expect.getState().snapshotState.snapshotUpdateState === 'all';
  const recorded = [...today].filter((line) => updating || !line.startsWith('rule ') || promised.includes(line));
  await expect(`${recorded.sort().join('\n')}\n`).toMatchFileSnapshot('surface.txt');
});
