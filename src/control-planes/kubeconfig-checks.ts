import pLimit from 'p-limit';
import { type Secret, secretText } from '../api/core.ts';
import { keyOf, type ObjectRef } from '../api/meta.ts';
import { pause } from '../kube/abort.ts';
import { messageOf } from '../kube/errors.ts';
import { visit } from '../runtime/remote.ts';
import { retrying, Task } from '../runtime/task.ts';
import { connectionIn } from '../state/granted-access.ts';

const CHECKS_AT_ONCE = 128;
const TIMEOUT_MS = 5_000;
const RETRY = { firstMs: 100, lastMs: 30_000 };
/** Tokens can last longer than a timer can. */
const LONGEST_PAUSE_MS = 24 * 60 * 60_000;

export interface Verdict {
  /** Absent when the kubeconfig works. */
  problem?: string;
}

interface Check {
  version?: string;
  task?: Task;
  verdict?: Verdict;
}

/** Tries each version of a kubeconfig until it works. No worker waits for that, so a dead cluster delays none. */
export class KubeconfigChecks {
  readonly #checks = new Map<string, Check>();
  readonly #limit = pLimit(CHECKS_AT_ONCE);

  constructor(
    private readonly onVerdict: (secret: ObjectRef) => void,
    private readonly signal: AbortSignal,
  ) {}

  /** Undefined until the first try has ended. */
  verdictOn(secret: Secret): Verdict | undefined {
    const key = keyOf(secret.metadata);
    const version = secret.metadata.resourceVersion;
    const known = this.#checks.get(key);
    if (known && known.version === version) return known.verdict;
    this.forget(key);
    const check: Check = { version };
    this.#checks.set(key, check);
    check.task = new Task(this.signal, (signal) => this.#run(secret, check, signal));
    return undefined;
  }

  forget(secretKey: string): void {
    void this.#checks.get(secretKey)?.task?.stop();
    this.#checks.delete(secretKey);
  }

  async #run(secret: Secret, check: Check, signal: AbortSignal): Promise<void> {
    const report = (problem: string | undefined): void => {
      check.verdict = { problem };
      this.onVerdict(secret.metadata);
    };
    await retrying(signal, { ...RETRY, onFailure: (error) => report(messageOf(error)) }, async () => {
      await this.#limit(() => reach(secret, signal));
      report(undefined);
    });
    // A renewal cancels this check, so only a provider that fails to renew lets it come to the end.
    const expiresAt = Number(secretText(secret, 'expirationTimestamp')) * 1000;
    if (expiresAt > 0) {
      while (!signal.aborted && Date.now() < expiresAt)
        await pause(Math.min(expiresAt - Date.now(), LONGEST_PAUSE_MS), signal);
      if (!signal.aborted) report("its token has expired, and the cluster's provider has not renewed it");
    }
  }
}

/** Every authenticated user may read /api, and no anonymous one. */
function reach(secret: Secret, leading: AbortSignal): Promise<unknown> {
  return visit(connectionIn(secret), { timeoutMs: TIMEOUT_MS, leading }, (client) => client.request('GET', '/api'));
}
