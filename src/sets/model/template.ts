import { PROPAGATED_PREFIX } from '../../api/keys.ts';
import type { Problem } from '../../api/problems.ts';
import { didYouMean } from '../../landscape/phrases.ts';
import { Expansion } from './expansion.ts';
import { type Facts, VALUES } from './values.ts';

/** `$${{` is the literal text. A placeholder that is never closed matches too, so that it is refused. */
const PLACEHOLDER = /\$\$\{\{|\$\{\{([^{}]{0,400})(\}\})?/g;
const EXPRESSION = /^(\w+(?:\.[\w-]+|\['[^']+'\]|\["[^"]+"\])*)\s*(?:\?\?\s*('[^']*'|"[^"]*")\s*)?(?:\|\s*(\w+))?$/;
const SEGMENT = /\['([^']+)'\]|\["([^"]+)"\]|[\w-]+/g;

const ESCAPE_HINT = 'To keep it as text, start it with $${{';
const NO_IMAGE = 'the image is not known. Set BERTH_IMAGE and BERTH_SCHEDULER_IMAGE for "berth run"';

/** Each costs a search for a similar name, and no answer shows more. */
const MAX_PROBLEMS = 10;

type Filling = string | number | object;

const FILTERS = new Map<string, (text: string) => Filling | undefined>([
  ['base64', (text) => Buffer.from(text).toString('base64')],
  // For a value inside a file inside a string: a JSON string is a YAML string too.
  ['quote', (text) => JSON.stringify(text)],
  ['number', (text) => (/^-?\d{1,15}$/.test(text) ? Number(text) : undefined)],
  ['json', collectionIn],
]);

const VALUE_NAMES = [...VALUES].map(([name, read]) => ({ segments: name.split('.'), read }));

export interface Filled<T> {
  value: T;
  problems: Problem[];
}

/**
 * Replaces `${{ … }}` in the strings and keys of parsed data, in one pass: a value is never read as a template or as
 * YAML. Parts without a placeholder are returned as they are, so that all clusters share them.
 */
export function fill<T>(template: T, facts: Facts, expansion = new Expansion()): Filled<T> {
  return replaceAll(template, expansion, (expression) => {
    const value = expression(facts);
    if (value !== undefined) return value;
    const { text } = expression;
    throw new Error(text.startsWith('images.') ? NO_IMAGE : `the cluster has no value for ${text}`);
  });
}

/** What is wrong with the placeholders whatever the cluster. */
export function templateProblems(template: unknown, expansion = new Expansion()): Problem[] {
  return replaceAll(template, expansion, ({ text }) => text).problems;
}

interface Expression {
  (facts: Facts): Filling | undefined;
  text: string;
}

function parse(text: string, { target }: Expansion): Expression {
  const [, path = '', fallback, filterName] = EXPRESSION.exec(text) ?? [];
  const given = [...path.matchAll(SEGMENT)].map(([plain, single, double]) => single ?? double ?? plain);
  const known = VALUE_NAMES.find(
    ({ segments }) =>
      segments.length === given.length && segments.every((part, at) => part === '*' || part === given[at]),
  );
  if (!known) {
    const hint = /^cluster\.(labels|annotations)\../.test(text)
      ? `Write a key with dots or a slash as cluster.labels['example.com/key']. `
      : didYouMean(path, VALUES.keys());
    throw new Error(`"${text}" is not a template value. ${hint}${ESCAPE_HINT}`);
  }
  const key = given[known.segments.indexOf('*')] ?? '';
  // The tenant that sets it owns the cluster, but not the platform cluster or the CAs.
  if (key.startsWith(PROPAGATED_PREFIX) && target !== 'UserCluster') {
    throw new Error(
      `a tenant chooses the value of ${key}, so no certificate or ClusterNamespace set may use it. Use a key with another prefix`,
    );
  }
  const filter = filterName === undefined ? String : FILTERS.get(filterName);
  if (!filter) throw new Error(`"${filterName}" is not a filter. Choose among ${[...FILTERS.keys()].join(', ')}`);
  const evaluate = (facts: Facts): Filling | undefined => {
    const value = known.read(facts, key) ?? fallback?.slice(1, -1);
    return value === undefined ? undefined : filter(value);
  };
  return Object.assign(evaluate, { text });
}

function collectionIn(json: string): object | undefined {
  try {
    return /^\s*[[{]/.test(json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

function replaceAll<T>(template: T, expansion: Expansion, evaluate: (expression: Expression) => Filling): Filled<T> {
  const problems: Problem[] = [];
  const path: PropertyKey[] = [];
  const hasGivenUp = (): boolean => problems.length >= MAX_PROBLEMS || expansion.excess !== undefined;

  function inText(text: string): Filling {
    if (!text.includes('${{') || hasGivenUp()) return text;
    let whole: Filling | undefined;
    const replaced = text.replace(PLACEHOLDER, (match, inner: string | undefined, closed: string | undefined) => {
      if (inner === undefined) return '${{';
      if (hasGivenUp()) return match;
      try {
        if (!closed) throw new Error(`a template value is not closed by "}}". ${ESCAPE_HINT}`);
        const value = evaluate(parse(inner.trim(), expansion));
        const filled = typeof value === 'object' ? JSON.stringify(value) : String(value);
        expansion.add(filled);
        if (expansion.excess) throw new Error(expansion.excess);
        if (match === text) whole = value;
        return filled;
      } catch (error) {
        problems.push({ path: [...path], message: (error as Error).message });
        return match;
      }
    });
    return whole ?? replaced;
  }

  function visit(node: unknown): unknown {
    if (typeof node === 'string') return inText(node);
    if (typeof node !== 'object' || node === null) return node;
    if (Array.isArray(node)) {
      const items = node.map((item, index) => at(index, () => visit(item)));
      return items.every((item, index) => item === node[index]) ? node : items;
    }
    const given = Object.entries(node);
    const entries = given.map(([key, child]) => at(key, () => [String(inText(key)), visit(child)] as const));
    const isSame = entries.every(([key, child], index) => key === given[index]?.[0] && child === given[index][1]);
    return isSame ? node : Object.fromEntries(entries);
  }

  function at<R>(step: PropertyKey, work: () => R): R {
    path.push(step);
    const result = work();
    path.pop();
    return result;
  }

  return { value: visit(template) as T, problems };
}
