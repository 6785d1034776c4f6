import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

const VERSION_TIMEOUT_MS = 20_000;

export function isExecutable(path: string): boolean {
  return which.sync(resolve(path), { nothrow: true }) !== null;
}

/** Every program of that name on PATH, in order. */
export function onPath(name: string, { PATH = devNull }: NodeJS.ProcessEnv): string[] {
  return [...new Set(which.sync(name, { path: PATH, all: true, nothrow: true })?.map((path) => resolve(path)))];
}

/** The `major.minor.patch` that etcd or a Kubernetes program reports, or undefined if it does not run. */
export async function reportedVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const args = basename(path) === 'kubectl' ? ['version', '--client'] : ['--version'];
  // Some kubectl wrappers call the current cluster to choose a version.
  const options = { env: { ...env, KUBECONFIG: devNull }, timeout: VERSION_TIMEOUT_MS };
  const result = await promisify(execFile)(path, args, options).catch(() => undefined);
  return result?.stdout.match(/\d+\.\d+\.\d+/)?.[0];
}
