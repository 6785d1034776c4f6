import { join, resolve } from 'node:path';
import { type InstallOptions, installPrograms, KUBERNETES_VERSION, PACKAGES, PROGRAM_NAMES } from './conda.ts';
import { isExecutable, onPath, reportedVersion } from './executables.ts';

export type ProgramName = (typeof PROGRAM_NAMES)[number];

/** The path of each program. */
export interface Programs extends Record<ProgramName, string> {
  /** The API server's version, such as `1.34.3`. */
  version: string;
}

interface Search {
  name: ProgramName;
  path?: string;
  /** Programs of that name on PATH that will not do, and why. */
  passedOver: string[];
}

const KUBERNETES_MINOR = KUBERNETES_VERSION.replace(/\.\d+$/, '');

/**
 * Takes each program from `KUBEBUILDER_ASSETS`, else from PATH, else from Berth's cache, which it fills when needed.
 * Each is looked for on its own, because envtest's folder has no controller-manager.
 */
export async function findPrograms(options: Partial<InstallOptions> = {}): Promise<Programs> {
  const { env = process.env } = options;
  const searches = await Promise.all(PROGRAM_NAMES.map((name) => search(name, env)));
  const missing = searches.filter(({ path }) => path === undefined);
  const cache = missing.length > 0 ? await installPrograms({ ...options, env }) : '';
  if (cache === undefined) throw new Error(whatToInstall(missing));

  const entries = searches.map(({ name, path }) => [name, path ?? join(cache, name)]);
  const paths = Object.fromEntries(entries) as Record<ProgramName, string>;
  const server = paths['kube-apiserver'];
  const pinned = missing.some(({ name }) => name === 'kube-apiserver');
  const version = pinned ? KUBERNETES_VERSION : await reportedVersion(server, env);
  if (version === undefined) throw new Error(`${server} --version failed. Is it built for this system?`);
  return { ...paths, version };
}

async function search(name: ProgramName, env: NodeJS.ProcessEnv): Promise<Search> {
  const passedOver: string[] = [];
  // Whoever sets KUBEBUILDER_ASSETS has chosen a version, so it is not questioned.
  const asset = env.KUBEBUILDER_ASSETS && resolve(env.KUBEBUILDER_ASSETS, name);
  if (asset && isExecutable(asset)) return { name, path: asset, passedOver };
  for (const path of onPath(name, env)) {
    const version = await reportedVersion(path, env);
    if (version && (name === 'etcd' || version.startsWith(`${KUBERNETES_MINOR}.`))) return { name, path, passedOver };
    passedOver.push(version ? `${path} is ${version}` : `${path} reports no version`);
  }
  return { name, passedOver };
}

function whatToInstall(missing: Search[]): string {
  const names = missing.map(({ name, passedOver }) =>
    passedOver.length > 0 ? `${name} (${passedOver.join('; ')})` : name,
  );
  return [
    `cannot find ${names.join(', ')}. Berth needs etcd and Kubernetes ${KUBERNETES_MINOR}. Do one of these:`,
    '  - Install micromamba, mamba or conda and run this again. Berth then installs the programs into its own cache.',
    '  - Put the programs on PATH, or in a folder that KUBEBUILDER_ASSETS names.',
    `    On conda-forge they are ${PACKAGES.join(' ')}.`,
  ].join('\n');
}
