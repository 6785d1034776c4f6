import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';

/** YAML 1.1 reads `1_000` as a number. The library quotes any text that a type of its schema would take for its own. */
const GROUPED_DIGITS = new Type('!grouped', { kind: 'scalar', resolve: (text: string) => /^[-+.\d].*_/.test(text) });
const schema = DEFAULT_SCHEMA.extend({ implicit: [GROUPED_DIGITS] });

/** For kubectl, which reads YAML 1.1: there, a name such as `no` must be quoted. */
export function toYaml(value: unknown): string {
  return dump(value, { schema, lineWidth: -1, noRefs: true, quotingType: '"' });
}

/** Readers see the old content or the new, never a part, and the mode holds even if the file existed. */
export async function replaceFile(path: string, content: string, mode: number): Promise<void> {
  const staged = `${path}.${randomUUID()}`;
  try {
    await writeFile(staged, content, { mode, flush: true });
    await rename(staged, path);
  } catch (error) {
    await rm(staged, { force: true }).catch(() => {});
    throw error;
  }
}
