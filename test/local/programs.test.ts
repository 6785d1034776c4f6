import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { PROGRAM_NAMES } from '../../src/processes/conda.ts';
import { findPrograms } from '../../src/processes/programs.ts';

let dir: string;
let env: NodeJS.ProcessEnv;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'berth-programs-'));
  env = { PATH: `${dir}/first:${dir}/second`, KUBEBUILDER_ASSETS: `${dir}/assets`, XDG_CACHE_HOME: `${dir}/cache` };
});
afterEach(() => rmSync(dir, { recursive: true }));

function script(path: string, body: string) {
  mkdirSync(join(dir, path, '..'), { recursive: true });
  writeFileSync(join(dir, path), `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
}

const INSTALL = `mkdir -p "$4/bin" && cd "$4/bin" && touch ${PROGRAM_NAMES.join(' ')} && chmod +x *`;
const cached = () => readdirSync(join(dir, 'cache/berth'));

test('each program comes from the assets, else from the first fitting one on PATH', async () => {
  script('assets/kube-apiserver', 'echo Kubernetes v1.35.1');
  script('first/etcd', 'echo etcd Version: 3.5.9');
  script('first/kubectl', 'echo Client Version: v1.32.4');
  for (const name of PROGRAM_NAMES) script(`second/${name}`, 'echo v1.34.9');
  expect(await findPrograms({ env })).toEqual({
    etcd: `${dir}/first/etcd`,
    'kube-apiserver': `${dir}/assets/kube-apiserver`,
    'kube-controller-manager': `${dir}/second/kube-controller-manager`,
    'kube-scheduler': `${dir}/second/kube-scheduler`,
    kubectl: `${dir}/second/kubectl`,
    version: '1.35.1',
  });
});

test('with nothing to install with, the message says what is missing and how to get it', async () => {
  for (const name of ['etcd', 'kube-apiserver', 'kube-scheduler']) script(`assets/${name}`, '');
  script('first/kubectl', 'echo Client Version: v1.32.4');
  const found = findPrograms({ env });
  await expect(found).rejects.toThrow(`cannot find kube-controller-manager, kubectl (${dir}/first/kubectl is 1.32.4).`);
  await expect(found).rejects.toThrow(/micromamba.*KUBEBUILDER_ASSETS.*kubernetes-server=1\.34\.3/s);
});

test('an installation shows progress, and is then used without an installer', async () => {
  script('first/conda', `echo Linking; ${INSTALL}`);
  const lines: string[] = [];
  const programs = await findPrograms({ env, progress: (line) => lines.push(line) });
  expect(lines).toContain('  Linking');
  expect(existsSync(programs.etcd)).toBe(true);

  rmSync(join(dir, 'first/conda'));
  expect(await findPrograms({ env })).toEqual(programs);
});

test('two installations at once leave one cache', async () => {
  // Neither finishes before both have begun.
  script('first/mamba', `touch ${dir}/began.$$; until [ $(ls ${dir}/began.* | wc -l) = 2 ]; do :; done; ${INSTALL}`);
  const [one, other] = await Promise.all([findPrograms({ env }), findPrograms({ env })]);
  expect(one).toEqual(other);
  expect(cached()).toHaveLength(1);
});

test('a failed installation says why and leaves nothing', async () => {
  script('first/micromamba', `${INSTALL}; echo disk full >&2; exit 3`);
  await expect(findPrograms({ env })).rejects.toThrow(/micromamba exited with code 3\n {2}disk full/);
  expect(cached()).toEqual([]);
});

test('an aborted installation leaves nothing', async () => {
  script('first/micromamba', `${INSTALL}; echo Linking; sleep 600`);
  const abort = new AbortController();
  const progress = (line: string) => line.includes('Linking') && abort.abort();
  await expect(findPrograms({ env, progress, signal: abort.signal })).rejects.toThrow('aborted');
  expect(cached()).toEqual([]);
});

test('a damaged cache is replaced, and what a killed installation left is removed', async () => {
  script('first/micromamba', INSTALL);
  const { etcd } = await findPrograms({ env });
  rmSync(etcd);
  mkdirSync(join(dir, 'cache/berth/installing-old'));
  utimesSync(join(dir, 'cache/berth/installing-old'), 0, 0);
  await findPrograms({ env });
  expect(existsSync(etcd)).toBe(true);
  expect(cached()).toHaveLength(1);
});
