import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { isExecutable, onPath } from './executables.ts';
import { ending, spawnTethered } from './tether.ts';

export const KUBERNETES_VERSION = '1.34.3';
const ETCD_VERSION = '3.4.16';
export const PACKAGES = [
  `etcd=${ETCD_VERSION}`,
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
];
export const PROGRAM_NAMES = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'kubectl',
] as const;

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const STAGING_PREFIX = 'installing-';
const ABANDONED_AFTER_MS = 6 * 3_600_000;
const QUIET_MS = 10_000;
const ERROR_LINES = 8;

export interface InstallOptions {
  /** Hears of an installation, line by line. It is not called when the programs are at hand. */
  progress?: (line: string) => void;
  /** Aborts an installation. */
  signal?: AbortSignal;
  env: NodeJS.ProcessEnv;
}

/**
 * The cache folder with the pinned programs, or undefined if it is empty and there is nothing to install with.
 * Each installation works in a folder of its own and ends with one rename, so the cache is either whole or absent.
 */
export async function installPrograms(options: InstallOptions): Promise<string | undefined> {
  const { env, progress } = options;
  const cache = resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'berth');
  const target = join(
    cache,
    `kubernetes-${KUBERNETES_VERSION}-etcd-${ETCD_VERSION}-${process.platform}-${process.arch}`,
  );
  if (isComplete(target)) return join(target, 'bin');
  const [installer] = INSTALLERS.flatMap((name) => onPath(name, env));
  if (installer === undefined) return undefined;

  progress?.(`Installing ${PACKAGES.join(' ')} from conda-forge into ${target}. This happens once.`);
  await mkdir(cache, { recursive: true });
  await removeAbandoned(cache);
  const staging = await mkdtemp(join(cache, STAGING_PREFIX));
  try {
    const prefix = join(staging, 'prefix');
    await createEnvironment(installer, prefix, options);
    if (!isComplete(prefix)) throw new Error(`${installer} did not install all of ${PROGRAM_NAMES.join(', ')}`);
    await publish(prefix, target);
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
  progress?.('The programs are installed.');
  return join(target, 'bin');
}

function isComplete(prefix: string): boolean {
  return PROGRAM_NAMES.every((name) => isExecutable(join(prefix, 'bin', name)));
}

async function createEnvironment(installer: string, prefix: string, options: InstallOptions): Promise<void> {
  const { env, progress, signal } = options;
  signal?.throwIfAborted();
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...PACKAGES];
  // Private downloads cannot damage the user's package cache when cut short, and leave with the staging folder.
  const downloads = join(dirname(prefix), 'downloads');
  const child = spawnTethered(installer, args, { output: 'pipe', env: { ...env, CONDA_PKGS_DIRS: downloads } });

  const lines: string[] = [];
  const reassure = setInterval(() => progress?.('Still installing...'), QUIET_MS);
  for (const input of [child.stdout, child.stderr]) {
    if (!input) continue;
    createInterface({ input }).on('line', (raw) => {
      const line = stripVTControlCharacters(raw).replace(/\s+/g, ' ').trim();
      if (!/\w/.test(line)) return;
      lines.push(line);
      reassure.refresh();
      // Advice on using the staging folder would mislead.
      if (!line.includes(prefix) && !line.includes('this environment')) progress?.(`  ${line}`);
    });
  }
  const abort = (): void => void child.kill('SIGKILL');
  signal?.addEventListener('abort', abort);
  const how = await ending(child);
  signal?.removeEventListener('abort', abort);
  clearInterval(reassure);

  signal?.throwIfAborted();
  if (child.exitCode === 0) return;
  throw new Error(
    [
      `cannot install ${PACKAGES.join(' ')} from conda-forge: ${basename(installer)} ${how}`,
      ...lines.slice(-ERROR_LINES).map((line) => `  ${line}`),
      `Try again, or put ${PROGRAM_NAMES.join(', ')} on PATH or in a folder that KUBEBUILDER_ASSETS names.`,
    ].join('\n'),
  );
}

/** These Go programs do not refer to their prefix, so the environment can be moved. */
async function publish(prefix: string, target: string): Promise<void> {
  // Someone deleted part of an earlier installation.
  if (existsSync(target) && !isComplete(target)) await rm(target, { recursive: true, force: true });
  try {
    await rename(prefix, target);
  } catch (error) {
    const anotherWasFaster = isComplete(target);
    if (!anotherWasFaster) throw error;
  }
}

/** A killed installation leaves its staging folder. A recent one may belong to an installation that still runs. */
async function removeAbandoned(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    if (!name.startsWith(STAGING_PREFIX)) continue;
    const path = join(cache, name);
    const stats = await stat(path).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
  }
}
