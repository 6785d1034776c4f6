import { fileURLToPath } from 'node:url';
import { DEFAULT_NAMESPACE } from '../api/install.ts';
import type { KubeObject } from '../api/meta.ts';
import { readDocumentFiles } from './reader.ts';

/** Reads a file or folder of the package's own YAML, moved to Berth's namespace. The change is made in parsed strings. */
export async function readShipped<T extends KubeObject = KubeObject>(path: string, namespace: string): Promise<T[]> {
  const documents = await readDocumentFiles([fileURLToPath(new URL(`../../${path}`, import.meta.url))]);
  const moved = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replaceAll(DEFAULT_NAMESPACE, namespace) : value;
  return documents.map(({ value }) => JSON.parse(JSON.stringify(value), moved) as T);
}
