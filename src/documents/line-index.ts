import type { EventType, State } from 'js-yaml';

interface Node {
  line: number;
  value: unknown;
  isKey: boolean;
}

const COLON = /[ \t]*:/y;

/** Follows a parse, and then knows the line of every key and item. */
export class LineIndex {
  readonly #documents: Node[] = [];
  readonly #open: { line: number; children: Node[] }[] = [];
  /** For each parsed object or array, the line of each of its keys or items. */
  readonly #lines = new Map<unknown, Map<string, number> | number[]>();

  observe(event: EventType, state: State): void {
    if (event === 'open') {
      this.#open.push({ line: state.line + 1, children: [] });
      return;
    }
    const { line, children } = this.#open.pop() ?? { line: 1, children: [] };
    const value: unknown = state.result;
    // The parser reports a value again for each alias, and when it first tried it as a key.
    if (children.length > 0 && typeof value === 'object' && value !== null && !this.#lines.has(value)) {
      this.#lines.set(value, Array.isArray(value) ? itemLines(value, children) : keyLines(children));
    }
    COLON.lastIndex = state.position;
    (this.#open.at(-1)?.children ?? this.#documents).push({ line, value, isKey: COLON.test(state.input) });
  }

  /** The line, from 1, of the key or item at `path`, or of its nearest parent. An alias leads to its anchor. */
  lineOf(document: number, path: readonly PropertyKey[]): number {
    let { line, value } = this.#documents[document] ?? { line: 1, value: null };
    for (const step of path) {
      const lines = this.#lines.get(value);
      const found = Array.isArray(lines) ? lines[Number(step)] : lines?.get(String(step));
      if (found === undefined) break;
      line = found;
      value = (value as Record<PropertyKey, unknown>)[step];
    }
    return line;
  }
}

function keyLines(children: Node[]): Map<string, number> {
  return new Map(children.filter(({ isKey }) => isKey).map(({ value, line }) => [String(value), line]));
}

/** The parser reports no node for an empty item, so items are matched by value. */
function itemLines(items: unknown[], children: Node[]): number[] {
  const lines: number[] = [];
  let next = 0;
  for (const [index, item] of items.entries()) {
    const child = children[next];
    if (!child || child.value !== item) continue;
    lines[index] = child.line;
    next++;
  }
  return lines;
}
