import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, delimiter, resolve } from 'node:path';
import { promisify } from 'node:util';

const VERSION_TIMEOUT_MS = 20_000;

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every program of that name on PATH, in order. */
export function onPath(name: string, env: NodeJS.ProcessEnv): string[] {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  return [...new Set(folders.map((folder) => resolve(folder, name)))].filter(isExecutable);
}

/** The `major.minor.patch` that etcd or a Kubernetes program reports, or undefined if it does not run. */
export async function reportedVersion(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const args = basename(path) === 'kubectl' ? ['version', '--client'] : ['--version'];
  // Some kubectl wrappers call the current cluster to choose a version.
  const options = { env: { ...env, KUBECONFIG: devNull }, timeout: VERSION_TIMEOUT_MS };
  const result = await promisify(execFile)(path, args, options).catch(() => undefined);
  return result?.stdout.match(/\d+\.\d+\.\d+/)?.[0];
}
