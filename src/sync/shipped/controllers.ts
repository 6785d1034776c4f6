import type { Logger } from 'pino';
import { onAbort, pause } from '../../kube/abort.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { messageOf } from '../../kube/errors.ts';
import type { RenderedSet } from '../../landscape/sets/render.ts';
import { Task } from '../../runtime/task.ts';
import { bindEditors } from './editors.ts';
import { approveKubelets } from './kubelet-approver.ts';

const RETRY_MS = 5000;

export interface UserSite {
  client: KubeClient;
  connection: Connection;
  log: Logger;
}

type SetController = (site: UserSite, signal: AbortSignal) => Promise<void>;

/** What a shipped set needs besides its objects, by the set's name. */
const CONTROLLERS = new Map<string, SetController>([
  ['user-rbac', bindEditors],
  ['kubelet-config', approveKubelets],
]);

/** Runs the controllers of the shipped sets that one user cluster has, until `signal` aborts. */
export class ShippedControllers {
  readonly #running = new Map<string, Task>();

  constructor(
    private readonly site: UserSite,
    private readonly signal: AbortSignal,
  ) {}

  follow(sets: readonly RenderedSet[]): void {
    for (const [name, controller] of CONTROLLERS) {
      const isDue = sets.some((set) => set.name === name && !set.paused);
      const task = this.#running.get(name);
      if (isDue && !task) {
        this.#running.set(name, new Task(this.signal, (signal) => this.#keepRunning(name, controller, signal)));
      } else if (!isDue && task) {
        this.#running.delete(name);
        void task.stop();
      }
    }
  }

  async #keepRunning(set: string, controller: SetController, signal: AbortSignal): Promise<void> {
    const log = this.site.log.child({ set });
    while (!signal.aborted) {
      // The watches of a failed start end with it.
      const attempt = new AbortController();
      const stopListening = onAbort(signal, () => attempt.abort());
      await controller({ ...this.site, log }, attempt.signal).catch((error: unknown) => {
        if (!signal.aborted) log.warn({ error: messageOf(error) }, "Cannot start the set's controller; will retry");
      });
      stopListening();
      attempt.abort();
      await pause(RETRY_MS, signal);
    }
  }
}
