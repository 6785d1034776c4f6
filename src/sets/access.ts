import { type AccessRequest, AccessRequests } from '../api/access-request.ts';
import { Annotation } from '../api/keys.ts';
import { headOf, isTerminating, keyOf, type NamespacedName } from '../api/meta.ts';
import { SYNC_NAME } from '../api/resource-sync.ts';
import { FULL_RIGHTS } from '../api/rights.ts';
import { remove } from '../apply/owned.ts';
import type { Connection } from '../kube/connection.ts';
import { messageOf } from '../kube/errors.ts';
import { delayAfter } from '../runtime/backoff.ts';
import { connectionIn, secretOf } from '../state/granted-access.ts';
import type { State } from '../state/state.ts';
import { ownNamespace } from './model/values.ts';
import type { Blocked } from './user-cluster.ts';

const RENEWAL = { firstMs: 2000, lastMs: 60_000 };

/** Sync's AccessRequest for one cluster. It lives in the cluster's own namespace, out of the tenants' reach. */
export class Access {
  readonly #ref: NamespacedName;
  #renewals = { count: 0, nextAt: 0 };

  constructor(
    private readonly clusterRef: NamespacedName,
    private readonly state: State,
  ) {
    this.#ref = { namespace: ownNamespace(clusterRef), name: SYNC_NAME };
  }

  get isFiled(): boolean {
    return this.#request !== undefined;
  }

  async file(): Promise<void> {
    if (this.isFiled) return;
    const spec = { clusterRef: this.clusterRef, token: FULL_RIGHTS };
    await this.state.cache.ensure(AccessRequests, { ...headOf(AccessRequests, this.#ref), spec });
  }

  async granted(): Promise<{ connection: Connection } | { blocked: Blocked }> {
    const request = this.#request;
    const secret = request && !isTerminating(request) ? await secretOf(request, this.state) : undefined;
    if (!secret) {
      const cause = request?.status?.conditions?.find(({ status }) => status !== 'True')?.message;
      const message = `AccessRequest ${keyOf(this.#ref)} is not granted yet${cause ? `: ${cause}` : '.'}`;
      return { blocked: { reason: 'WaitingForAccess', message } };
    }
    try {
      return { connection: connectionIn(secret) };
    } catch (error) {
      return { blocked: { reason: 'BadKubeconfig', message: messageOf(error) } };
    }
  }

  /**
   * While the cluster refuses the credentials, as one that was reset does, asks the provider ever more rarely to grant
   * the request again. Returns when to be called next.
   */
  async renewIf(isRefused: boolean): Promise<number> {
    const request = this.#request;
    if (!isRefused || !request) {
      this.#renewals.count = 0;
      return Infinity;
    }
    const { count, nextAt } = this.#renewals;
    if (performance.now() < nextAt) return nextAt - performance.now();
    if (!request.metadata.annotations?.[Annotation.operation]) {
      const metadata = { annotations: { [Annotation.operation]: 'reconcile' } };
      await this.state.cache.patch(AccessRequests, request, { metadata });
    }
    const delay = delayAfter(count, RENEWAL);
    this.#renewals = { count: count + 1, nextAt: performance.now() + delay };
    return delay;
  }

  async giveBack(): Promise<void> {
    const request = this.#request;
    if (request)
      await remove({ ...this.state, made: ({ metadata }) => metadata.name === SYNC_NAME }, AccessRequests, request);
  }

  get #request(): AccessRequest | undefined {
    return this.state.cache.of(AccessRequests).get(keyOf(this.#ref));
  }
}
