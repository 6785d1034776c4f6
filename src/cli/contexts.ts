import { homedir } from 'node:os';
import { kubeconfigFiles } from '../kube/connection.ts';
import { readKubeconfig } from '../kube/kubeconfig.ts';

/** For completion, so a file that cannot be read has none, and a name that a shell would act on is left out. */
export async function contextNames(given: string | undefined): Promise<string[]> {
  // The shell has not expanded the words yet.
  const files = kubeconfigFiles(given?.replace(/^~(?=\/)/, homedir));
  const configs = await Promise.all(files.map((file) => readKubeconfig(file).catch(() => undefined)));
  const names = configs.flatMap((config) => config?.contexts.map(({ name }) => name) ?? []);
  return [...new Set(names)].filter((name) => /^[\p{L}\p{N}][\p{L}\p{N}_@:./+-]*$/u.test(name));
}
