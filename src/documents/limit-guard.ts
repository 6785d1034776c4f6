import { type EventType, type Mark, type State, YAMLException } from 'js-yaml';
import { MAX_DEPTH, type Meter } from './limits.ts';

/** What a value counts for besides its text, so that a flood of empty ones is not free. */
const NODE_BYTES = 8;

/** Follows a parse, and ends it at the first node that breaks a limit. A bomb is thus never expanded. */
export class LimitGuard {
  foundAlias = false;
  /** The collections with an anchor that have been read to their end. */
  readonly #complete = new Set<unknown>();
  #lastResult: unknown;
  #previous: EventType = 'close';
  /** Where the latest node began, from 0. By its end, the parser may have moved on. */
  #line = 0;
  #depth = 0;

  constructor(
    private readonly meter: Meter,
    private readonly source: string,
  ) {}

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
    if (leaf || (collection && state.result !== this.#lastResult)) this.#add('nodes', 1);
    this.#lastResult = state.result;
    if (state.result === null) return;
    // An alias is the only node that has a value but neither a kind nor a tag.
    if (leaf && state.kind === null && (state as { tag?: unknown }).tag === null) {
      if (collection && !this.#complete.has(state.result)) this.#refuse('an alias refers to a value that contains it');
      this.foundAlias = true;
      this.#expand(state.result, this.#depth);
    } else if (collection && (state as { anchor?: unknown }).anchor !== null) {
      this.#complete.add(state.result);
    }
  }

  #expand(value: unknown, depth: number): void {
    this.#add('aliasBytes', NODE_BYTES + (typeof value === 'string' ? value.length : 0));
    if (depth > MAX_DEPTH) this.#refuse(`aliases nest deeper than ${MAX_DEPTH} levels`);
    if (typeof value !== 'object' || value === null) return;
    const children = Array.isArray(value) ? value : [...Object.keys(value), ...Object.values(value)];
    for (const child of children) this.#expand(child, depth + 1);
    this.#add('nodes', children.length);
  }

  #add(what: 'nodes' | 'aliasBytes', amount: number): void {
    this.meter.add(what, amount, this.source, this.#line + 1);
  }

  #refuse(reason: string): never {
    throw new YAMLException(reason, { line: this.#line } as Mark);
  }
}
