import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CustomResourceDefinitions } from '../../src/api/core.ts';
import { ResourceSets } from '../../src/api/resource-set.ts';
import { readDocuments } from '../../src/documents/reader.ts';
import { CANAL } from '../../src/sets/addons/canal.ts';
import { type LocalCluster, type StockedLandscape, startStocked } from '../support/stocked.ts';

const pathOf = (file) => join(process.env.BERTH_SAMPLES, 'addons', file);

let landscape: StockedLandscape;
let shop: LocalCluster;

beforeAll(async () => {
  landscape = await startStocked();
  shop = await landscape.addCluster('shop', { networking: { podCIDR: '10.77.0.0/16' } });
});
afterAll(() => landscape?.stop());

async function addon(args, input) {
  expect(await landscape.addon(args, input)).toMatchObject({ code: 0, stderr: '' });
}

/** The kinds of those objects of the file that the cluster has. */
async function kindsPresent(text) {
  const { stdout } = await shop.kubectl(['get', '--ignore-not-found', '-o=name', '-f', '-'], text);
  return stdout.match(/^[a-z]+/gm) ?? [];
}

/** Imports, applies, updates and uninstalls the file. Returns the kinds of what is left. */
async function liveThrough({ name, file, workload, update: [before, after], check }) {
  const text = await readFile(pathOf(file), 'utf8');
  const objects = readDocuments(text, file).map(({ value }) => value);
  await addon(['import', name, pathOf(file)]);
  await addon(['enable', name, '--cluster=shop']);
  await shop.stocked();
  expect(await kindsPresent(text)).toHaveLength(objects.length);
  await check(objects);

  await addon(['import', name, '-'], text.replaceAll(before, after));
  const image = async () => (await shop.get(workload)).spec.template.spec.containers[0].image;
  await expect.poll(image).toContain(after);

  await addon(['disable', name, '--cluster=shop']);
  await shop.stocked();
  await addon(['remove', name]);
  return new Set(await kindsPresent(text));
}

test('the pinned checksum is that of the published Canal', async () => {
  const bytes = await readFile(pathOf('canal.yaml'));
  expect(createHash('sha256').update(bytes).digest('hex')).toBe(CANAL.sha256);
});

test('Canal gets the pod network of its cluster, keeps its schemas whole, and leaves only its CRDs', async () => {
  const left = await liveThrough({
    name: 'canal',
    file: 'canal.yaml',
    workload: '-n kube-system daemonset/canal',
    update: [':v3.31.3', ':v3.31.4'],
    async check(objects) {
      const { data } = await shop.get('-n kube-system configmap/canal-config');
      expect(JSON.parse(data['net-conf.json'])).toEqual({ Network: '10.77.0.0/16', Backend: { Type: 'vxlan' } });
      const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
      expect(JSON.stringify(crds)).toContain('"default":');
      for (const { metadata, spec } of crds) {
        const stored = await shop.admin.get(CustomResourceDefinitions, metadata);
        expect(stored.spec.versions.map(({ schema }) => schema)).toEqual(spec.versions.map(({ schema }) => schema));
      }
    },
  });
  expect(left).toEqual(new Set(['customresourcedefinition']));
});

test('the Kubernetes Dashboard is kept in a Secret, and leaves only its Namespace', async () => {
  const left = await liveThrough({
    name: 'kubernetes-dashboard',
    file: 'dashboard.yaml',
    workload: '-n kubernetes-dashboard deployment/kubernetes-dashboard',
    update: [':v2.7.0', ':v2.7.1'],
    async check() {
      const { spec } = await landscape.get(ResourceSets, 'kubernetes-dashboard');
      expect(spec.from.map(Object.keys)).toEqual([['secret']]);
    },
  });
  expect(left).toEqual(new Set(['namespace']));
});
