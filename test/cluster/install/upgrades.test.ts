import { execFile } from 'node:child_process';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestPlane, type TestPlane } from '../../support/control-plane.ts';

// Berth never runs here. Each test goes on from the one before.

const PURPOSES_CRD = 'manifests/crds/purposes.landscape.openmcp.cloud.yaml';
const AS_BERTH = '--as=system:serviceaccount:berth-system:berth --as-group=system:masters';
let plane: TestPlane;
/** A copy of the package, which stands for the next version. */
let next: string;

const kubectl = (line: string) => plane.kubectl(line.split(' '));
const read = async (what: string) =>
  JSON.parse((await kubectl(`get ${what} --ignore-not-found -o json`)).stdout || 'null');
const deploymentOf = (set) => set.spec.resources.find(({ kind }) => kind === 'Deployment');

async function init(root: string, ...args: string[]): Promise<string> {
  const command = [join(root, 'dist/cli/main.js'), 'init', '--preset=none', `--kubeconfig=${plane.kubeconfig}`];
  return (await promisify(execFile)(process.execPath, [...command, ...args])).stdout;
}

async function changeNext(file: string, from: RegExp, to: string) {
  const text = await readFile(join(next, file), 'utf8');
  expect(text).toMatch(from);
  await writeFile(join(next, file), text.replace(from, to));
}

/** As "kubectl edit" would. Berth's name only takes it past the webhooks, which are down. */
async function edit(name: string, change: (set) => void) {
  const set = await read(`resourceset ${name}`);
  change(set);
  const input = JSON.stringify(set);
  expect(await plane.kubectl(`replace -f - ${AS_BERTH}`.split(' '), { input })).toMatchObject({ code: 0 });
}

beforeAll(async () => {
  plane = await startTestPlane();
  next = join(plane.dir, 'next');
  for (const part of ['dist', 'manifests', 'webhooks', 'package.json']) {
    await cp(part, join(next, part), { recursive: true });
  }
  await changeNext('manifests/sets/coredns.yaml', /(image: \S*coredns):\S+/, '$1:next');
  await changeNext(PURPOSES_CRD, /^( +)tenancyCount:$/m, '$1novelty: { type: string }\n$&');
  await init('.');
});
afterAll(() => plane.stop());

test("init keeps an administrator's edits, upgrades the rest of the same set, and says so", async () => {
  await edit('coredns', (set) => {
    deploymentOf(set).spec.replicas = 7;
    set.spec.resources = set.spec.resources.filter(({ kind }) => kind !== 'Service');
  });
  const said = await init(next);
  const set = await read('resourceset coredns');
  expect(deploymentOf(set).spec.replicas).toBe(7);
  expect(deploymentOf(set).spec.template.spec.containers[0].image).toMatch(/:next$/);
  expect(set.spec.resources.map(({ kind }) => kind)).not.toContain('Service');
  expect(said.match(/^Kept .*/gm)).toEqual([expect.stringMatching(/ResourceSet coredns: .*coredns\]\.spec\.replicas/)]);
});

test('an older init drops no stored field, and keeps the edits too', async () => {
  const purpose = { apiVersion: 'landscape.openmcp.cloud/v1alpha1', kind: 'Purpose', metadata: { name: 'new' } };
  const input = JSON.stringify({ ...purpose, spec: { novelty: 'kept' } });
  await expect.poll(() => plane.kubectl(`create -f - ${AS_BERTH}`.split(' '), { input })).toMatchObject({ code: 0 });
  await init('.');
  expect(await kubectl(`label purpose new written=again ${AS_BERTH}`)).toMatchObject({ code: 0 });
  expect((await read('purpose new')).spec.novelty).toBe('kept');
  const { replicas, template } = deploymentOf(await read('resourceset coredns')).spec;
  expect([replicas, template.spec.containers[0].image]).toEqual([7, expect.not.stringMatching(/:next$/)]);
});

test('the CRDs as Berth 0.1 applies them are refused', async () => {
  const { stderr } = await kubectl(`apply --server-side --force-conflicts --field-manager=berth -f ${PURPOSES_CRD}`);
  expect(stderr).toMatch(/crd-fields: .* on purpose/);
  expect((await read('purpose new')).spec.novelty).toBe('kept');
});

test('a deleted set stays deleted, and --reset-set undoes that and edits', async () => {
  await kubectl(`delete resourceset dashboard ${AS_BERTH}`);
  expect(await init('.')).toContain('Kept ResourceSet dashboard deleted');
  expect(await read('resourceset dashboard')).toBeNull();
  await expect(init('.', '--reset-set=cordns')).rejects.toThrow('ships no set "cordns"');
  expect(await init('.', '--reset-set=coredns,dashboard')).not.toContain('Kept');
  expect(await read('resourceset dashboard')).not.toBeNull();
  expect(deploymentOf(await read('resourceset coredns')).spec.replicas).not.toBe(7);
});

test('a set that Berth 0.1 applied is upgraded, but for the fields that someone else has written', async () => {
  const { apiVersion, kind, spec } = await read('resourceset coredns');
  await kubectl('delete configmap -n berth-system berth-shipped-sets');
  await kubectl(`delete resourceset coredns ${AS_BERTH}`);
  const old = {
    apiVersion,
    kind,
    metadata: { name: 'coredns' },
    spec: { ...spec, resources: spec.resources.slice(1) },
  };
  const apply = `apply --server-side --field-manager=berth -f - ${AS_BERTH}`;
  await plane.kubectl(apply.split(' '), { input: JSON.stringify(old) });
  await edit('coredns', (set) => Object.assign(set.spec, { mode: 'Addon' }));
  expect(await init('.')).toContain('Kept the edits to ResourceSet coredns: spec.mode.');
  await init('.');
  expect((await read('resourceset coredns')).spec).toEqual({ ...spec, mode: 'Addon' });
});

test('the sets stay deleted also when all of them were, but not when their CRD was', async () => {
  await kubectl(`delete resourcesets --all ${AS_BERTH}`);
  await init('.');
  expect(await read('resourceset coredns')).toBeNull();
  const crd = 'crd resourcesets.landscape.openmcp.cloud';
  await kubectl(`annotate ${crd} landscape.openmcp.cloud/confirm-deletion=${(await read(crd)).metadata.uid}`);
  await kubectl(`delete ${crd}`);
  await init('.');
  expect(await read('resourceset coredns')).not.toBeNull();
});
