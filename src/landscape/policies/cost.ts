import type { ASTNode } from '@marcbachmann/cel-js';
import { asLoop, childrenOf, nodesOf } from './syntax.ts';

/** The most steps that one expression may take: a few milliseconds. */
export const COST_LIMIT = 100_000;

/** The estimate takes every list and map in an object to be this long. A meter catches those that are longer. */
const ASSUMED_LENGTH = 32;

interface Bound {
  /** Steps to compute the value. */
  cost: number;
  /** Its entries, if it is a list or a map. */
  length: number;
  /** Steps to compare or copy it. */
  weight: number;
}

const INPUT: Bound = { cost: 1, length: ASSUMED_LENGTH, weight: 1 };

/** Known before an expression ever runs. It follows the size of values too, since `x + x` in a chain doubles them. */
export function estimatedCost(expression: ASTNode): number {
  return bound(expression, new Map()).cost;
}

function bound(node: ASTNode, variables: ReadonlyMap<string, Bound>): Bound {
  if (node.op === 'id') return { ...(variables.get(node.args) ?? INPUT), cost: 1 };

  const loop = asLoop(node);
  if (loop) {
    const range = bound(loop.range, variables);
    const inner = new Map(variables).set(loop.variable.args, entryOf(range));
    const body = loop.body.map((part) => bound(part, inner));
    const cost = range.cost + range.length * (1 + sum(body, 'cost'));
    if (loop.name === 'map') return { cost, length: range.length, weight: range.length * sum(body, 'weight') };
    return loop.name === 'filter' ? { ...range, cost } : { cost, length: 1, weight: 1 };
  }

  const parts = childrenOf(node).map((child) => bound(child, variables));
  const [cost, weight] = [1 + sum(parts, 'cost'), Math.max(1, sum(parts, 'weight'))];
  switch (node.op) {
    case 'list':
    case 'map':
      return { cost, length: node.args.length, weight };
    case '.':
    case '.?':
    case '[]':
    case '[?]':
      return { ...entryOf(parts[0] ?? INPUT), cost };
    case '+':
    case '?:':
    case 'call':
    case 'rcall':
      return { cost: cost + weight, length: Math.max(sum(parts, 'length'), weight), weight };
    default:
      return { cost: cost + weight, length: 1, weight: 1 };
  }
}

function entryOf({ length, weight }: Bound): Bound {
  const share = Math.ceil(weight / Math.max(1, length));
  return { cost: 1, length: Math.max(ASSUMED_LENGTH, share), weight: share };
}

function sum(bounds: Bound[], measure: keyof Bound): number {
  return bounds.reduce((total, part) => total + part[measure], 0);
}

/**
 * The library has no meter, and its `matches` backtracks. So the text that runs has `range.metered(n).all(…)` for each
 * loop of `n` steps a turn, and `matchesRE2` for `matches`.
 */
export function instrument(text: string, expression: ASTNode): string {
  const edits = nodesOf(expression).flatMap((node) => {
    if (node.op !== 'rcall') return [];
    const [name, , args] = node.args;
    const at = text.lastIndexOf(name, (args[0]?.start ?? 0) - 1);
    if (asLoop(node)) return [{ at, insert: `metered(${args.flatMap(nodesOf).length}).` }];
    return name === 'matches' ? [{ at: at + name.length, insert: 'RE2' }] : [];
  });
  return edits
    .sort((a, b) => b.at - a.at)
    .reduce((edited, { at, insert }) => edited.slice(0, at) + insert + edited.slice(at), text);
}
