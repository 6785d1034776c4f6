import { type LoadOptions, loadAll, YAMLException } from 'js-yaml';
import { KUBECTL_SCHEMA, refuseMappingAsKey } from './dialect.ts';
import { decodeText, listFiles, readFileBytes } from './files.ts';
import { checkSize, LIMITS, LimitGuard, tooMany } from './limits.ts';
import { LineIndex } from './line-index.ts';

/** One YAML or JSON document, or one item of a `kind: List`. */
export interface Document {
  /** Plain JSON data that shares nothing with other values, even where the text used aliases. */
  value: unknown;
  source: string;
  /** `file:line` of the key at `path` in `value`, or of its nearest parent. */
  locate(path: readonly PropertyKey[]): string;
}

/**
 * Reads a user's text as kubectl would, within `LIMITS`. Empty documents are left out and Lists are flattened.
 * An error is one line that starts with `source` and the line number. It shows no excerpt. Its reason can quote a
 * tag or an alias, which is how a password may begin, so for `confidential` text it gives none.
 */
export function readDocuments(content: string | Uint8Array, source: string, { confidential = false } = {}): Document[] {
  checkSize(Buffer.byteLength(content), source);
  const text = typeof content === 'string' ? content : decodeText(content, source);
  // Lines take more memory than values and are seldom asked for, so the first question parses again.
  let lines: LineIndex | undefined;
  const documents: Document[] = [];
  for (const [index, value] of parseValues(text, source, confidential).entries()) {
    const locate = (path: readonly PropertyKey[]): string => {
      lines ??= indexLines(text);
      return `${source}:${lines.lineOf(index, path)}`;
    };
    flatten({ value, source, locate }, documents);
  }
  return documents;
}

/** Reads files, and the `.yaml`, `.yml` and `.json` files of folders in name order. */
export async function readDocumentFiles(
  paths: readonly string[],
  { recursive = false }: { recursive?: boolean } = {},
): Promise<Document[]> {
  const documents: Document[][] = [];
  for (const path of paths) {
    for (const file of await listFiles(path, recursive)) documents.push(readDocuments(await readFileBytes(file), file));
  }
  return documents.flat();
}

/** With js-yaml, because `yaml` is over ten times slower on a large dump and needs 80 times its size in memory. */
function parse(text: string, listener: LoadOptions['listener']): unknown[] {
  // Merging needs no limit of its own: it copies no more than its aliases expand to.
  const options = { schema: KUBECTL_SCHEMA, listener, maxDepth: LIMITS.depth, maxTotalMergeKeys: -1 };
  return loadAll(text, null, options);
}

function indexLines(text: string): LineIndex {
  const lines = new LineIndex();
  parse(text, (event, state) => lines.observe(event, state));
  return lines;
}

function parseValues(text: string, source: string, confidential: boolean): unknown[] {
  const guard = new LimitGuard();
  try {
    const values = parse(text, (event, state) => {
      guard.observe(event, state);
      if (event === 'close') refuseMappingAsKey(state);
    });
    return guard.foundAlias ? JSON.parse(JSON.stringify(values)) : values;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new Error(`${source}: ${(error as Error).message}`);
    // The exception holds the whole text, so it is not kept as the cause.
    throw new Error(
      `${source}:${(error.mark?.line ?? 0) + 1}: ${confidential ? 'is not valid YAML' : causeOf(error, text)}`,
    );
  }
}

/** The parser reports where it gave up, which for the commonest slips is not what went wrong. */
function causeOf({ reason }: YAMLException, text: string): string {
  if (reason.includes('maxDepth')) return `nested deeper than ${LIMITS.depth} levels`;
  if (reason === 'duplicated mapping key') return `${reason}; remove one, or put "---" between two documents`;
  const space = text.indexOf('\u00a0');
  const hint = space < 0 ? '' : `; line ${text.slice(0, space).split('\n').length} has a non-breaking space`;
  return reason.replace(/\s+/g, ' ') + hint;
}

function flatten(document: Document, into: Document[]): void {
  const { value, source, locate } = document;
  if (value === null || value === undefined) return;
  const { kind, items } = value as { kind?: unknown; items?: unknown };
  if (kind !== 'List' && !isTypedList(kind, items)) {
    if (into.push(document) > LIMITS.documents) throw new Error(`${source}: ${tooMany('documents')}`);
    return;
  }
  if (items === null || items === undefined) return;
  if (!Array.isArray(items)) throw new Error(`${locate(['items'])}: the items of a List must be a list`);
  for (const [index, item] of items.entries()) {
    flatten({ value: item, source, locate: (path) => locate(['items', index, ...path]) }, into);
  }
}

/** Such as a RoleList of Roles. */
function isTypedList(kind: unknown, items: unknown): boolean {
  return Array.isArray(items) && items.length > 0 && items.every((item) => `${item?.kind}List` === kind);
}
