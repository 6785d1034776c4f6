import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';

const kubeconfig = z.object({ contexts: z.array(z.object({ name: z.string() })) });

/** For completion, so a file that cannot be read has none, and a name that a shell would act on is left out. */
export async function contextNames(given: string | undefined): Promise<string[]> {
  const files = given ? [given] : (process.env.KUBECONFIG || '~/.kube/config').split(delimiter);
  const names = await Promise.all(files.map((file) => namesIn(file).catch(() => [])));
  return [...new Set(names.flat())].filter((name) => /^[\p{L}\p{N}][\p{L}\p{N}_@:./+-]*$/u.test(name));
}

async function namesIn(file: string): Promise<string[]> {
  // The shell has not expanded the words yet.
  const text = await readFile(file.replace(/^~(?=\/)/, homedir), 'utf8');
  return kubeconfig.parse(parse(text, { logLevel: 'error' })).contexts.map(({ name }) => name);
}
