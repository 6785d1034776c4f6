import { type EventType, type Mark, type State, YAMLException } from 'js-yaml';

const MIB = 1024 * 1024;

/** What one file may hold. */
export const LIMITS = {
  bytes: 64 * MIB,
  /** Keys and values. Each takes far more memory than its text, and 64 MiB of real objects have about 5 million. */
  nodes: 6_000_000,
  /** With the items of Lists. */
  documents: 1_000_000,
  /** Levels of nesting, with aliases expanded. */
  depth: 200,
  /** What expanding all aliases may add. */
  aliasBytes: 16 * MIB,
} as const;

/** What a value counts for besides its text, so that a flood of empty ones is not free. */
const NODE_BYTES = 8;

export function checkSize(bytes: number, source: string): void {
  if (bytes <= LIMITS.bytes) return;
  throw new Error(`${source}: larger than ${LIMITS.bytes / MIB} MiB; split it into several files`);
}

export function tooMany(what: 'nodes' | 'documents'): string {
  const things = what === 'nodes' ? 'keys and values' : 'documents or items';
  return `more than ${LIMITS[what] / 1e6} million ${things}; split it into several files`;
}

/** Follows a parse, and ends it at the first node that breaks a limit. A bomb is thus never expanded. */
export class LimitGuard {
  readonly #complete = new Set<unknown>();
  #previous: EventType = 'close';
  /** Where the latest node began. By its end, the parser may have moved on. */
  #line = 0;
  #depth = 0;
  #nodes = 0;
  #bytes = 0;

  get foundAlias(): boolean {
    return this.#bytes > 0;
  }

  observe(event: EventType, state: State): void {
    const leaf = this.#previous === 'open';
    this.#previous = event;
    this.#depth += event === 'open' ? 1 : -1;
    if (event === 'open') {
      this.#line = state.line;
      return;
    }
    const collection = typeof state.result === 'object' && state.result !== null;
    // The parser reports a value twice when it first tried it as a key.
    if (leaf || (collection && !this.#complete.has(state.result))) this.#nodes++;
    if (this.#nodes > LIMITS.nodes) this.#refuse(tooMany('nodes'));
    if (state.result === null) return;
    // An alias is the only node that has a value but neither a kind nor a tag.
    if (leaf && state.kind === null && (state as { tag?: unknown }).tag === null) {
      if (collection && !this.#complete.has(state.result)) this.#refuse('an alias refers to a value that contains it');
      this.#charge(state.result, this.#depth);
    } else if (collection) {
      this.#complete.add(state.result);
    }
  }

  #charge(value: unknown, depth: number): void {
    this.#bytes += NODE_BYTES + (typeof value === 'string' ? value.length : 0);
    if (this.#bytes > LIMITS.aliasBytes) this.#refuse(`aliases expand to more than ${LIMITS.aliasBytes / MIB} MiB`);
    if (depth > LIMITS.depth) this.#refuse(`aliases nest deeper than ${LIMITS.depth} levels`);
    if (typeof value !== 'object' || value === null) return;
    for (const child of Array.isArray(value) ? value : Object.entries(value).flat()) {
      this.#charge(child, depth + 1);
    }
  }

  #refuse(reason: string): never {
    throw new YAMLException(reason, { line: this.#line } as Mark);
  }
}
