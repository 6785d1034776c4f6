import type { Logger } from 'pino';
import type { KubeClient } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { messageOf } from '../../kube/errors.ts';
import { contextFor } from '../../runtime/context.ts';
import type { Controller } from '../../runtime/controller.ts';
import { retrying, Task } from '../../runtime/task.ts';
import type { RenderedSet } from '../model/render.ts';
import { editorsController } from './editors.ts';
import { kubeletApprover } from './kubelet-approver.ts';

const RETRY = { firstMs: 5000, lastMs: 5000 };

export interface UserClusterAccess {
  client: KubeClient;
  connection: Connection;
  log: Logger;
}

/** What a shipped set needs besides its objects, by the set's name. */
const CONTROLLERS = new Map<string, (connection: Connection) => Controller>([
  ['user-rbac', () => editorsController],
  ['kubelet-config', kubeletApprover],
]);

/** Runs the controllers of the shipped sets that one user cluster has, until `signal` aborts. */
export class ShippedControllers {
  readonly #running = new Map<string, Task>();

  constructor(
    private readonly destination: UserClusterAccess,
    private readonly signal: AbortSignal,
  ) {}

  follow(sets: readonly RenderedSet[]): void {
    for (const [name, make] of CONTROLLERS) {
      const isDue = sets.some((set) => set.name === name && !set.paused);
      const task = this.#running.get(name);
      if (isDue && !task) {
        this.#running.set(
          name,
          new Task(this.signal, (signal) => this.#keepRunning(name, make(this.destination.connection), signal)),
        );
      } else if (!isDue && task) {
        this.#running.delete(name);
        void task.stop();
      }
    }
  }

  #keepRunning(set: string, run: Controller, signal: AbortSignal): Promise<void> {
    const log = this.destination.log.child({ set });
    const onFailure = (error: unknown): void =>
      log.warn({ error: messageOf(error) }, "Cannot start the set's controller; will retry");
    return retrying(signal, { ...RETRY, onFailure }, (attempt) =>
      run(contextFor(this.destination.client, log, attempt), attempt),
    );
  }
}
