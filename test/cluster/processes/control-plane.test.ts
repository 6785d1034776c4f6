import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ControlPlane, type ControlPlaneOptions, type Health } from '../../../src/processes/control-plane.ts';
import { findPrograms } from '../../../src/processes/programs.ts';
import { runKubectl } from '../../support/control-plane.ts';

const programs = await findPrograms();
const root = mkdtempSync(join(tmpdir(), 'berth-launcher-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

function start(dir: string, options: Partial<ControlPlaneOptions> = {}) {
  return ControlPlane.start({ dir, programs, name: 'test', controllerManager: false, ...options });
}

async function kubectl(dir: string, command: string) {
  const options = { kubeconfig: join(dir, 'admin.kubeconfig'), cacheDir: join(root, 'cache') };
  const { code, stdout, stderr } = await runKubectl(programs.kubectl, command.split(' '), options);
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** The processes that work in `dir`. */
function processes(dir: string) {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(`=${dir}/`)).map((line) => ({ pid: Number.parseInt(line, 10), line }));
}

function processOf(dir: string, name: keyof typeof programs) {
  const found = processes(dir).find(({ line }) => line.includes(`/${name} --`));
  if (!found) throw new Error(`${name} is not running`);
  return found;
}

describe('a running plane', () => {
  const dir = join(root, 'with a space and longer than the path of a socket may be'.padEnd(120, '.'));
  const changes: Health[] = [];
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await start(dir, { controllerManager: true, onChange: () => changes.push(plane.health()) });
  });
  afterAll(() => plane?.stop());

  test('is private, and its controllers work under accounts of their own', async () => {
    expect(plane.health()).toEqual({ ready: true });
    expect(statSync(dir).mode & 0o777).toBe(0o700);
    expect(statSync(plane.kubeconfig).mode & 0o777).toBe(0o600);
    await expect.poll(() => kubectl(dir, 'get cm kube-root-ca.crt -o jsonpath={.data.ca\\.crt}')).toBe(plane.ca);
    await expect.poll(() => kubectl(dir, 'get sa -n kube-system')).toMatch(/bootstrap-signer.*token-cleaner/s);
  });

  test("serves etcd's data on no port", async () => {
    const urls = [...processOf(dir, 'etcd').line.matchAll(/--listen-\w+-urls=(\S+)/g)].map(([, url]) => url);
    const [health, ...others] = urls.filter((url) => !url.startsWith('unix:'));
    expect([urls.length, others]).toEqual([3, []]);
    expect((await fetch(`${health}/health`)).status).toBe(200);
    expect((await fetch(`${health}/v3/kv/range`, { method: 'POST', body: '{"key":"AA=="}' })).status).toBe(404);
  });

  test('refuses a second start of its folder', async () => {
    await expect(start(dir)).rejects.toThrow(`${dir} is in use by a running Berth process`);
    expect(processes(dir)).toHaveLength(3);
  });

  test.each(['etcd', 'kube-apiserver'] as const)(
    'restarts a killed %s, and reports the failure and the recovery',
    async (name) => {
      changes.length = 0;
      process.kill(processOf(dir, name).pid, 'SIGKILL');
      const problem = expect.stringContaining(`${name} was killed by SIGKILL`);
      await expect.poll(() => changes).toContainEqual({ ready: false, problem });
      await expect.poll(() => changes.at(-1)).toEqual({ ready: true });
      await expect.poll(() => kubectl(dir, 'get --raw /readyz')).toBe('ok');
    },
  );

  test('leaves no process when stopped, and resumes on another port if its own is taken', async () => {
    await kubectl(dir, 'create serviceaccount kept');
    const token = (await kubectl(dir, 'create token kept')).trim();
    const { ca, admin } = plane;
    await plane.stop();
    expect(processes(dir)).toEqual([]);
    expect(plane.health().ready).toBe(false);

    const squatter = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    onTestFinished(() => void squatter.close());
    await once(squatter, 'listening');
    const { port } = squatter.address() as AddressInfo;
    writeFileSync(join(dir, 'apiserver.port'), String(port));

    plane = await start(dir);
    expect(plane.url).not.toBe(`https://127.0.0.1:${port}`);
    expect(plane.ca).toBe(ca);
    expect(plane.admin.cert).not.toBe(admin.cert);
    const asAccount = `auth whoami --token=${token} --server=${plane.url} --certificate-authority=${join(root, 'ca')}`;
    writeFileSync(join(root, 'ca'), ca);
    expect(await kubectl(dir, `${asAccount} --kubeconfig=/dev/null`)).toContain('system:serviceaccount:default:kept');
  });
});

test('no process outlives a killed owner, and the folder resumes at once with its data and URL', async () => {
  const dir = join(root, 'killed');
  const owner = spawn(process.execPath, ['--import=tsx', fileURLToPath(new URL('owner.ts', import.meta.url)), dir], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  onTestFinished(() => void owner.kill('SIGKILL'));
  const [url] = await Promise.race([once(owner, 'message'), once(owner, 'exit')]);
  await kubectl(dir, 'create configmap kept');
  await expect(start(dir)).rejects.toThrow('in use');
  const before = processes(dir).map(({ pid }) => pid);
  expect(before).toHaveLength(3);

  owner.kill('SIGKILL');
  await once(owner, 'exit');
  const plane = await start(dir);
  onTestFinished(() => plane.stop());
  expect(processes(dir).filter(({ pid }) => before.includes(pid))).toEqual([]);
  expect(plane.url).toBe(url);
  expect(await kubectl(dir, 'get configmap kept -o name')).toBe('configmap/kept\n');
});

test('a failed or aborted start names the part, leaves no process and frees the folder', async () => {
  const dir = join(root, 'failed');
  await expect(start(dir, { apiServerArgs: ['--nonsense'] })).rejects.toThrow(
    /^kube-apiserver exited with code 1 .*unknown flag: --nonsense/,
  );
  expect(processes(dir)).toEqual([]);

  const abort = new AbortController();
  const aborted = expect(start(dir, { signal: abort.signal })).rejects.toThrow(/^kube-apiserver .* aborted/);
  await expect.poll(() => processOf(dir, 'kube-apiserver')).toBeDefined();
  abort.abort();
  await aborted;
  expect(processes(dir)).toEqual([]);
});
