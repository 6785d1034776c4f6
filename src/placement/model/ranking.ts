import type { Amount, Resources } from '../../api/quantity.ts';
import type { ClusterInfo } from '../../landscape/cluster-info.ts';
import { lowerBound } from '../../landscape/sorted.ts';
import type { Usage } from '../../landscape/usage.ts';

interface Ranked {
  cluster: ClusterInfo;
  usage: Usage;
}

interface Block<Entry> {
  entries: Entry[];
  /** The most that any of its clusters has free. Worked out when first needed. */
  most?: Resources | 'unlimited';
}

/** About the square root of a large fleet. */
const BLOCK_SIZE = 64;

/** Clusters in order, in blocks, so that a search passes over a stretch of full ones in one step. */
export class Ranking<Entry extends Ranked> {
  readonly #blocks: Block<Entry>[] = [];

  /** `order` must tell any two clusters apart, and not change its mind while they are here. */
  constructor(private readonly order: (a: Entry, b: Entry) => number) {}

  add(entry: Entry): void {
    const { block = { entries: [] }, at, within } = this.#locate(entry);
    const entries = block.entries.toSpliced(within, 0, entry);
    const parts = entries.length > BLOCK_SIZE ? [entries.splice(0, BLOCK_SIZE / 2), entries] : [entries];
    this.#blocks.splice(at, 1, ...parts.map((part) => ({ entries: part })));
  }

  delete(entry: Entry): void {
    const { block, at, within } = this.#locate(entry);
    if (block?.entries[within] !== entry) return;
    const entries = block.entries.toSpliced(within, 1);
    this.#blocks.splice(at, 1, ...(entries.length > 0 ? [{ entries }] : []));
  }

  /** The first that `test` accepts. It is asked about every cluster with room for `wanted`, and perhaps others. */
  find(test: (entry: Entry) => boolean, wanted?: Resources): Entry | undefined {
    for (const block of this.#blocks) {
      const found = wanted && isTooFull(block, wanted) ? undefined : block.entries.find(test);
      if (found) return found;
    }
    return undefined;
  }

  #locate(entry: Entry): { block: Block<Entry> | undefined; at: number; within: number } {
    const isBefore = (other: Entry | undefined): boolean => other !== undefined && this.order(other, entry) < 0;
    const passed = lowerBound(this.#blocks, ({ entries }) => isBefore(entries.at(-1)));
    const at = Math.max(0, Math.min(passed, this.#blocks.length - 1));
    const block = this.#blocks[at];
    return { block, at, within: lowerBound(block?.entries ?? [], isBefore) };
  }
}

function isTooFull(block: Block<Ranked>, wanted: Resources): boolean {
  block.most ??= mostFree(block.entries);
  if (block.most === 'unlimited') return false;
  for (const [resource, amount] of wanted) if (amount > (block.most.get(resource) ?? 0n)) return true;
  return false;
}

function mostFree(entries: Ranked[]): Resources | 'unlimited' {
  const most = new Map<string, Amount>();
  for (const { cluster, usage } of entries) {
    if (!cluster.capacity) return 'unlimited';
    for (const [resource, total] of cluster.capacity) {
      const free = total - usage.used(resource);
      if (free > (most.get(resource) ?? 0n)) most.set(resource, free);
    }
  }
  return most;
}
