import {
  closeSync,
  copyFileSync,
  existsSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
} from 'node:fs';

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_LINE_LENGTH = 400;
const TAIL_LINES = 5;

/** How Go's runtime and flag parsers, cobra, klog, capnslog and zap announce the end. */
const FATAL = /^(panic: |fatal error: |Error: |flag provided but not|F\d{4} )|"command failed"| C \| |"level":"fatal"/;
const ERROR = /^E\d{4} | E \| |"level":"error"/;
const HEADER = /^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |^\d{4}-\d\d-\d\d [\d:.]+ [A-Z] \| /;

/**
 * A program's output: this run in `path`, the one before in `path.1`.
 * The program writes the file itself, so it never waits for us.
 */
export class ProcessLog {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** Begins a new file and lends its descriptor to `launch`. */
  begin<T>(launch: (descriptor: number) => T): T {
    if (existsSync(this.path)) renameSync(this.path, `${this.path}.1`);
    const descriptor = openSync(this.path, 'a', 0o600);
    try {
      return launch(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Keeps a long run within bounds. The writer appends, so it carries on at the start of the emptied file. */
  trim(): void {
    try {
      if (statSync(this.path).size <= MAX_BYTES) return;
      copyFileSync(this.path, `${this.path}.1`);
      truncateSync(this.path);
    } catch {
      // A deleted log or a full disk is no reason to stop supervising.
    }
  }

  /** Why the program ended, if it said so. */
  cause(): string | undefined {
    try {
      return tellingLine(readFileSync(this.path, 'utf8'));
    } catch {
      return undefined;
    }
  }
}

/** The last fatal line, as stack traces and usage text follow it; else an error near the end; else the last line. */
export function tellingLine(log: string): string | undefined {
  const lines = log.split('\n').filter((line) => line.trim() !== '');
  const line =
    lines.findLast((candidate) => FATAL.test(candidate)) ??
    lines.slice(-TAIL_LINES).findLast((candidate) => ERROR.test(candidate)) ??
    lines.at(-1);
  return line?.replace(HEADER, '').trim().slice(0, MAX_LINE_LENGTH);
}
