import type { Logger } from 'pino';
import { RETRY_ANNOTATION } from '../api/isolation.ts';
import { type Node, Nodes } from '../api/nodes.ts';
import { pause } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { isConflict } from '../kube/errors.ts';
import { Lines } from '../runtime/lines.ts';
import { WorkQueue } from '../runtime/queue.ts';
import type { ClusterCache } from './cache.ts';
import { exclusion } from './model/fit.ts';
import { isSameMark, type Mark, markOf, markPatch, type Standing, wantedMark } from './model/marks.ts';
import { isIsolated, type Tenant } from './model/tenants.ts';

/** Time for the default scheduler to see a new taint, and for the binds that it had decided on to land. */
const SETTLE_MS = 250;
const TAKE_ATTEMPTS = 4;

/** The only writer of nodes: takes them for binds, and gives them back. Writes to one node take turns. */
export class NodeKeeper {
  readonly #queue: WorkQueue;
  readonly #turns = new Lines(1);
  /** Nodes that were tainted, and not yet looked at for pods that came at the same moment. */
  readonly #unsettled = new Set<string>();
  /** How each node stood when a pod that found no place was kept off it. */
  readonly #refused = new Map<string, Standing>();

  constructor(
    private readonly client: KubeClient,
    private readonly cache: ClusterCache,
    private readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {
    this.#queue = new WorkQueue({
      name: 'nodes',
      log,
      workers: 8,
      reconcile: (node) => this.#turns.run(node, () => this.#reconcile(node)),
    });
  }

  run(): Promise<void> {
    return this.#queue.run(this.signal);
  }

  changed(node: string): void {
    this.#queue.add(node);
  }

  /**
   * The scheduler retries a pod when it sees a change, which may be before this process sees it, and then not for five
   * minutes. So when one of these nodes changes here, it is written to, and the scheduler sees one more.
   */
  retryOnChange(nodes: string[]): void {
    for (const node of nodes) {
      if (!this.#refused.has(node) && this.cache.nodes.get(node))
        this.#refused.set(node, this.cache.occupancy.standing(node));
    }
  }

  /** Resolves when the tenant's pod may be bound to the node, and rejects with the reason if not. Needs a hold. */
  secure(name: string, tenant: Tenant, signal: AbortSignal): Promise<void> {
    return this.#turns.run(name, async () => {
      for (let attempt = 1; ; attempt++) {
        try {
          await this.#take(name, tenant, signal);
          break;
        } catch (error) {
          if (!isConflict(error) || attempt === TAKE_ATTEMPTS) throw error;
        }
      }
      if (this.#unsettled.has(name)) {
        await pause(SETTLE_MS, signal);
        await this.cache.refreshPods(name, signal);
        this.#unsettled.delete(name);
      }
      this.check(name, tenant);
    });
  }

  check(node: string, tenant: Tenant): void {
    const reason = exclusion(this.cache.occupancy.standing(node), tenant);
    if (reason) throw new Error(`node ${node} is no longer open to this pod (${reason})`);
  }

  async #take(name: string, tenant: Tenant, signal: AbortSignal): Promise<void> {
    const node = this.cache.nodes.get(name) ?? (await this.cache.nodes.refresh({ name }, { signal }));
    if (!node) throw new Error(`there is no node ${name}`);
    this.check(name, tenant);
    if (isIsolated(tenant.owner)) await this.#mark(node, { takenBy: tenant.owner, tainted: true }, signal);
  }

  async #reconcile(name: string): Promise<undefined> {
    const { occupancy, nodes } = this.cache;
    const wanted = (): Mark => wantedMark(occupancy.standing(name), occupancy.tenants());
    // A watch that lags must not open a node on which a pod has just been bound.
    if (occupancy.standing(name).takenBy && !wanted().takenBy) await this.cache.refreshPods(name, this.signal);

    const node = nodes.get(name);
    if (!node) {
      this.#refused.delete(name);
      this.#unsettled.delete(name);
      return;
    }
    const standing = occupancy.standing(name);
    if (standing.takenBy && standing.owners.length > 1)
      this.log.warn({ node: name, owners: standing.owners }, 'A taken node is mixed, and gets no more isolated pods');
    await this.#mark(node, wanted(), this.signal);
    await this.#retryPods(name);
  }

  async #mark(node: Node, mark: Mark, signal: AbortSignal): Promise<void> {
    if (isSameMark(markOf(node), mark)) return;
    const { name } = node.metadata;
    // Before the write, which may land although its answer is lost.
    if (mark.takenBy) this.#unsettled.add(name);
    try {
      this.cache.nodes.absorb(await this.client.patch(Nodes, { name }, markPatch(node, mark), { signal }));
    } catch (error) {
      if (isConflict(error)) await this.cache.nodes.refresh({ name }, { signal });
      throw error;
    }
    this.log.info({ node: name, ...mark }, mark.tainted ? 'Set a node aside' : 'Gave a node back');
  }

  async #retryPods(name: string): Promise<void> {
    const before = this.#refused.get(name);
    if (!before || before === this.cache.occupancy.standing(name)) return;
    this.#refused.delete(name);
    const patch = { metadata: { annotations: { [RETRY_ANNOTATION]: new Date().toISOString() } } };
    try {
      this.cache.nodes.absorb(await this.client.patch(Nodes, { name }, patch, { signal: this.signal }));
    } catch (error) {
      this.#refused.set(name, before);
      throw error;
    }
  }
}
