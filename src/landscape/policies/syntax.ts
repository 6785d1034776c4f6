import type { ASTNode } from '@marcbachmann/cel-js';

const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map'];

export interface Loop {
  name: string;
  range: ASTNode;
  variable: ASTNode & { op: 'id' };
  body: ASTNode[];
}

/** Such as `range.all(variable, body)`. */
export function asLoop(node: ASTNode): Loop | undefined {
  if (node.op !== 'rcall' || !LOOPS.includes(node.args[0])) return undefined;
  const [name, range, [variable, ...body]] = node.args;
  return variable?.op === 'id' ? { name, range, variable, body } : undefined;
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value') return [];
  return [node.args].flat(3).filter((part): part is ASTNode => typeof part === 'object');
}

export function nodesOf(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}
