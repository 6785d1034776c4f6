import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findPrograms } from '../../src/processes/programs.ts';
import { runKubectl } from '../support/control-plane.ts';

// Berth as npm installs it, away from the checkout and its node_modules. Installing from Git needs the npm registry.

const dir = await mkdtemp(join(tmpdir(), 'berth-package-'));
const source = join(dir, 'source');
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout.trim();

// A copy, because packing builds, and other tests are running dist/.
beforeAll(async () => {
  const filter = (path) => !['.git', '.berth', 'dist', 'node_modules'].includes(path);
  await cp('.', source, { recursive: true, verbatimSymlinks: true, filter });
  await run(source, 'git', 'init');
  await run(source, 'git', 'add', '.');
  await run(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Copy');
  await symlink(resolve('node_modules'), join(source, 'node_modules'));
});
afterAll(() => rm(dir, { recursive: true, force: true }));

/** Installs `from` in a new folder, and runs `berth dev` there until the test ends. */
async function landscapeOf(name: string, from: string) {
  const home = join(dir, name);
  await mkdir(home);
  await run(home, 'npm', 'install', '--prefix=.', '--prefer-offline', '--no-audit', from);
  const dev = spawn(join(home, 'node_modules/.bin/berth'), ['dev', '--dir=land', '--preset=single'], { cwd: home });
  const closed = once(dev, 'close');
  onTestFinished(async () => {
    dev.kill();
    await closed;
  });
  let output = '';
  for (const stream of [dev.stdout, dev.stderr]) stream.on('data', (text) => (output += text));
  await expect.poll(() => output, { timeout: 100_000 }).toContain('Berth is ready');

  const { kubectl: program } = await findPrograms();
  const options = { kubeconfig: join(home, 'land/kubeconfig'), cacheDir: join(home, 'cache') };
  const kubectl = (...args) => runKubectl(program, args, options);
  const place = () => kubectl('create', '-f', 'examples/2-shared.yaml', '-o', 'jsonpath={.spec.clusterRef.name}');
  return { installed: join(home, 'node_modules/berth'), kubectl, place };
}

test('installed from a Git URL, it places a request', { timeout: 300_000 }, async () => {
  const { place } = await landscapeOf('git', `git+file://${source}`);
  expect(await place()).toMatchObject({ stdout: 'platform' });
});

test('installed from npm pack, it places a request, and has its manifests and notices', async () => {
  const tarball = join(source, await run(source, 'npm', 'pack', '--silent'));
  const { installed, kubectl, place } = await landscapeOf('packed', tarball);
  expect(await place()).toMatchObject({ stdout: 'platform' });
  expect(await readdir(join(installed, '..'))).toEqual(['.bin', '.package-lock.json', 'berth']);
  const notices = await readFile(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(notices).toMatch(/^===== express .*\(MIT\)\n[^=]*Permission is hereby granted/m);
  expect(await kubectl('kustomize', join(installed, 'manifests'))).toMatchObject({ code: 0 });
});
