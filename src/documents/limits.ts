import { getHeapStatistics } from 'node:v8';

const MIB = 1024 * 1024;

/** How much there is of an input, with all its files or keys together. */
export interface Amounts {
  bytes: number;
  /** Keys and values, with aliases expanded. Each takes far more memory than its text. */
  nodes: number;
  /** With the items of Lists. */
  documents: number;
  /** What expanding all aliases adds. */
  aliasBytes: number;
}

export interface Limits extends Amounts {
  /** What to do about an input that is over them. */
  advice: string;
}

/** Levels of nesting, with aliases expanded. */
export const MAX_DEPTH = 200;

const { heap_size_limit: heapBytes } = getHeapStatistics();

/**
 * For the files that one command is given. 64 MiB of real objects have about 5 million keys and values. A process with
 * a small heap takes fewer, so that it refuses what would crash it.
 */
export const FILE_LIMITS: Limits = {
  bytes: 64 * MIB,
  nodes: Math.min(6_000_000, 100_000 * Math.ceil(heapBytes / 32e6)),
  documents: Math.min(1_000_000, 10_000 * Math.ceil(heapBytes / 20e6)),
  aliasBytes: 16 * MIB,
  advice: 'Give fewer or smaller files',
};

/** Finding a line takes several times the memory of the values. In a larger input, a message names only the file. */
export const MAX_NODES_WITH_LINES = heapBytes / 800;

/** For Berth's config, or a kubeconfig in a Secret: what one ConfigMap holds. */
export const SETTINGS_LIMITS: Limits = {
  bytes: MIB,
  nodes: 200_000,
  documents: 1000,
  aliasBytes: MIB,
  advice: 'Leave out what is not configuration',
};

const EXCESS: Record<keyof Amounts, (limit: number) => string> = {
  bytes: (limit) => `larger than ${limit / MIB} MiB`,
  nodes: (limit) => `more than ${limit.toLocaleString('en')} keys and values`,
  documents: (limit) => `more than ${limit.toLocaleString('en')} documents or items`,
  aliasBytes: (limit) => `aliases expand to more than ${limit / MIB} MiB`,
};

/** An input is too large. The message never quotes it. */
export class OverLimit extends Error {}

/** Adds up one input. All its files or keys are read with the same meter, so that the limits hold for the whole. */
export class Meter {
  readonly used: Amounts = { bytes: 0, nodes: 0, documents: 0, aliasBytes: 0 };

  constructor(readonly limits: Limits) {}

  /** Throws if the sum is over the limit, and names `source`, and `line` if given, as the place where it got there. */
  add(what: keyof Amounts, amount: number, source: string, line?: number): void {
    this.used[what] += amount;
    if (this.used[what] <= this.limits[what]) return;
    const place = line === undefined ? source : `${source}:${line}`;
    throw new OverLimit(`${place}: ${EXCESS[what](this.limits[what])} in all. ${this.limits.advice}.`);
  }

  /** Counts what another meter has measured. */
  addAll(amounts: Amounts, source: string): void {
    for (const what of Object.keys(EXCESS) as (keyof Amounts)[]) this.add(what, amounts[what], source);
  }
}
