import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { load, loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { findPrograms } from '../../src/processes/programs.ts';

// These need helm and actionlint on the PATH. No cluster is asked.

function run(program: string, ...args: string[]) {
  const env = { ...process.env, KUBECONFIG: '/nonexistent' };
  const { status, stdout, stderr, error } = spawnSync(program, args, { env, encoding: 'utf8' });
  if (error) throw new Error(`Install ${program}: ${error.message}`);
  if (status !== 0) throw new Error(stdout + stderr);
  return stdout;
}

const IMAGE = '--set=image=example.invalid/berth';
const render = (...flags: string[]) => run('helm', 'template', 'berth', 'chart', '--namespace=berth-system', ...flags);

/** By kind and name, without what only steers an installer. */
function objectsIn(text: string) {
  const objects = loadAll(text).flatMap((document) => document ?? []);
  for (const { metadata } of objects) delete metadata.annotations;
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

test('the chart passes helm lint, and has the version of the package', async () => {
  expect(run('helm', 'lint', '--strict', 'chart', IMAGE)).toContain('0 chart(s) failed');
  const { version } = JSON.parse(await readFile('package.json', 'utf8'));
  expect(load(await readFile('chart/Chart.yaml', 'utf8'))).toMatchObject({ version, appVersion: version });
});

test.each([
  ['mounted', 'manifests'],
  ['own', 'manifests/own-certificates'],
])('with %s certificates the chart makes what kustomize makes of %s', async (mode, dir) => {
  const kustomized = objectsIn(run((await findPrograms()).kubectl, 'kustomize', dir));
  expect(objectsIn(render(IMAGE, `--set=certificates=${mode}`))).toEqual(kustomized);
  // Whatever is in here, an uninstall deletes.
  for (const { kind, apiVersion } of Object.values(kustomized))
    expect(`${apiVersion} ${kind}`).not.toMatch(/openmcp|CustomResourceDefinition|Namespace/);
});

test('values reach the pods, and the namespace moves everything', () => {
  const values = 'image=a/b:1,schedulerImage=a/s:1,class=gardener,configMap=operator,resources.limits.memory=2Gi';
  const text = render('--namespace=harbour', `--set=${values}`, '--set-json=runArgs=["--environment=a: b"]');
  expect(text).not.toContain('berth-system');
  const objects = objectsIn(text);
  const [init, server] = ['Job/berth-init', 'Deployment/berth'].map(
    (key) => objects[key].spec.template.spec.containers[0],
  );
  expect(init.args).toEqual(['init', '--configmap-name=operator', '--class=gardener']);
  expect(server.args.slice(-2)).toEqual(['--configmap-name=operator', '--environment=a: b']);
  expect(server.resources).toMatchObject({ requests: { memory: '256Mi' }, limits: { memory: '2Gi' } });
  for (const { image, env } of [init, server]) {
    expect(image).toBe('a/b:1');
    expect(env).toContainEqual({ name: 'BERTH_IMAGE', value: 'a/b:1' });
    expect(env).toContainEqual({ name: 'BERTH_SCHEDULER_IMAGE', value: 'a/s:1' });
  }
});

test.each([
  [[], 'Set image'],
  [[IMAGE, '--set=replica=3'], 'replica'],
  [[IMAGE, '--set=preset=singel'], 'preset'],
  [[IMAGE, '--set=replace=absent'], 'Cannot read Deployment berth-system/absent'],
])('the chart refuses %j', (flags, reason) => {
  expect(() => render(...flags)).toThrow(reason);
});

test('the workflow passes actionlint', () => {
  expect(run('actionlint', '.github/workflows/ci.yaml')).toBe('');
});
