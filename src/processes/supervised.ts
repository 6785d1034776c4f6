import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Probe } from './probe.ts';
import { ProcessLog } from './process-log.ts';
import { ending, spawnTethered } from './tether.ts';

export interface SupervisedOptions {
  /** Names the program in messages. */
  name: string;
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** A killed program leaves these behind and then cannot start, so they are removed before each run. */
  sockets?: string[];
  logFile: string;
  /** Without one, the program counts as up unless it has just died. */
  probe?: Probe;
  /** The time from SIGTERM to SIGKILL. */
  graceMs: number;
  /** Called when `problem` changes. */
  onChange?: () => void;
}

const START_TIMEOUT_MS = 120_000;
const START_PROBE_INTERVAL_MS = 100;
const PROBE_INTERVAL_MS = 5_000;
const MISSED_PROBES = 3;
const SETTLE_MS = 2_000;
const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;

/** One run of the program. */
interface Run {
  /** Aborted when the process has ended. */
  alive: AbortSignal;
  /** Resolves, once the process has ended, with a sentence on how. */
  ended: Promise<string>;
}

/** A program that is kept running: restarted with backoff when it dies, and reported while it is down. */
export class Supervised {
  readonly #options: SupervisedOptions;
  readonly #log: ProcessLog;
  #stop = new AbortController();
  #supervision: Promise<unknown> = Promise.resolve();
  #problem: string | undefined;

  constructor(options: SupervisedOptions) {
    this.#options = options;
    this.#log = new ProcessLog(options.logFile);
  }

  /** Why the program is down, or undefined while it is up. */
  get problem(): string | undefined {
    return this.#problem;
  }

  /** Resolves when the program serves. If this first run fails, nothing is restarted and no process is left. */
  async start(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.#stop = new AbortController();
    const run = this.#launch();
    this.#supervision = run.ended;
    const timeout = AbortSignal.timeout(START_TIMEOUT_MS);
    const waiting = AbortSignal.any([run.alive, this.#stop.signal, timeout, ...(signal ? [signal] : [])]);
    if (await this.#becomesReady(waiting)) {
      this.#report(undefined);
      this.#supervision = this.#supervise(run);
      return;
    }
    const died = run.alive.aborted;
    await this.stop();
    if (died) throw new Error(await run.ended);
    const outcome = timeout.aborted
      ? `was not ready after ${START_TIMEOUT_MS / 1000} s (see ${this.#log.path})`
      : 'was not ready when the start was aborted';
    throw new Error(`${this.#options.name} ${outcome}`, { cause: waiting.reason });
  }

  /** Resolves when the process is gone. It may then be started again. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#supervision;
  }

  async #supervise(first: Run): Promise<void> {
    const stopping = this.#stop.signal;
    let backoff = MIN_BACKOFF_MS;
    for (let run = first; ; run = this.#launch()) {
      const began = performance.now();
      if (run === first || (await this.#recovers(run))) await this.#watch(run);
      const problem = await run.ended;
      if (stopping.aborted) return;
      this.#report(problem);
      if (performance.now() - began > MAX_BACKOFF_MS) backoff = MIN_BACKOFF_MS;
      if (!(await pause(backoff, stopping))) return;
      backoff = Math.min(backoff * 2, MAX_BACKOFF_MS);
    }
  }

  #launch(): Run {
    const { name, command, args, env, cwd, sockets = [], graceMs } = this.#options;
    const stopping = this.#stop.signal;
    const alive = new AbortController();
    try {
      for (const socket of sockets) rmSync(socket, { force: true });
      const child = this.#log.begin((output) => spawnTethered(command, args, { output, env, cwd }));
      let killer: NodeJS.Timeout | undefined;
      const terminate = (): void => {
        child.kill('SIGTERM');
        killer = setTimeout(() => child.kill('SIGKILL'), graceMs);
      };
      stopping.addEventListener('abort', terminate);
      const ended = ending(child).then((how) => {
        stopping.removeEventListener('abort', terminate);
        clearTimeout(killer);
        alive.abort();
        const cause = this.#log.cause();
        return `${name} ${how}${cause ? ` after logging: ${cause}` : ''} (see ${this.#log.path})`;
      });
      return { alive: alive.signal, ended };
    } catch (error) {
      return {
        alive: AbortSignal.abort(),
        ended: Promise.resolve(`${name} could not run: ${(error as Error).message}`),
      };
    }
  }

  async #becomesReady(signal: AbortSignal): Promise<boolean> {
    do {
      if (await this.#serves(signal)) return !signal.aborted;
      this.#log.trim();
    } while (await pause(START_PROBE_INTERVAL_MS, signal));
    return false;
  }

  async #recovers({ alive }: Run): Promise<boolean> {
    const recovered = await (this.#options.probe ? this.#becomesReady(alive) : pause(SETTLE_MS, alive));
    if (recovered) this.#report(undefined);
    return recovered;
  }

  /** A program that stops answering is reported but not killed: the cause is usually elsewhere, such as its store. */
  async #watch({ alive }: Run): Promise<void> {
    let missed = 0;
    while (await pause(PROBE_INTERVAL_MS, alive)) {
      this.#log.trim();
      missed = (await this.#serves(alive)) ? 0 : missed + 1;
      if (alive.aborted) return;
      const problem = `${this.#options.name} is running but not ready (see ${this.#log.path})`;
      this.#report(missed >= MISSED_PROBES ? problem : undefined);
    }
  }

  async #serves(signal: AbortSignal): Promise<boolean> {
    return this.#options.probe?.(signal) ?? true;
  }

  #report(problem: string | undefined): void {
    if (problem === this.#problem) return;
    this.#problem = problem;
    this.#options.onChange?.();
  }
}

/** False if the signal cut the pause short. */
function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return delay(ms, true, { signal }).catch(() => false);
}
