import { isDeepStrictEqual } from 'node:util';

/** A place where the administrator's value stands. */
export interface Edit {
  /** Such as `spec.resources[Deployment/coredns].spec.replicas`. */
  path: string;
  /** Berth's own value has changed there too, and that change is not applied. */
  overrides: boolean;
}

export interface Merged {
  value: unknown;
  edits: Edit[];
}

type Fields = Map<string, unknown>;

/**
 * A three-way merge: `next`, with all that the administrator changed between `base` and `edited`. Lists of named
 * items are merged by name. Any other list, like a text, is one value. Undefined stands for what is absent.
 */
export function withEdits(base: unknown, edited: unknown, next: unknown, path = ''): Merged {
  if (isDeepStrictEqual(edited, base) || isDeepStrictEqual(edited, next)) return { value: next, edits: [] };
  const whole = { value: edited, edits: [{ path, overrides: !isDeepStrictEqual(base, next) }] };
  const isList = Array.isArray(edited);
  const [before, theirs, after] = [base, edited, next].map(isList ? itemsOf : fieldsOf);
  if (!before || !theirs || !after) return whole;

  const merged: Fields = new Map();
  const edits: Edit[] = [];
  for (const key of keysInOrder(theirs, after)) {
    const place = isList ? `${path}[${key}]` : path ? `${path}.${key}` : key;
    const part = withEdits(before.get(key), theirs.get(key), after.get(key), place);
    if (part.value !== undefined) merged.set(key, part.value);
    edits.push(...part.edits);
  }
  return { value: isList ? [...merged.values()] : Object.fromEntries(merged), edits };
}

/** The administrator's order, with each new key behind the one that it follows in Berth's. */
function keysInOrder(theirs: Fields, after: Fields): string[] {
  const keys = [...theirs.keys()];
  let at = 0;
  for (const key of after.keys()) {
    if (!theirs.has(key)) keys.splice(at, 0, key);
    at = keys.indexOf(key) + 1;
  }
  return keys;
}

function fieldsOf(value: unknown): Fields | undefined {
  return typeof value === 'object' && value && !Array.isArray(value) ? new Map(Object.entries(value)) : undefined;
}

function itemsOf(value: unknown): Fields | undefined {
  if (!Array.isArray(value)) return undefined;
  const items: Fields = new Map(value.map((item) => [nameOf(item), item]));
  return items.size === value.length && !items.has('') ? items : undefined;
}

function nameOf(item: unknown): string {
  const fields = fieldsOf(item);
  const metadata = fieldsOf(fields?.get('metadata')) ?? fields;
  if (!metadata?.has('name')) return '';
  return [fields?.get('kind'), metadata.get('namespace'), metadata.get('name')].filter(Boolean).join('/');
}
