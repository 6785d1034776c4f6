import { isDeepStrictEqual } from 'node:util';
import { isA, type Kind, type KubeObject, keyOf } from '../api/meta.ts';
import { ClusterRoleBindings, RoleBindings, Roles, ServiceAccounts } from '../api/rbac.ts';
import { Deployments, Jobs, type Pod, Pods, Services } from '../api/workloads.ts';
import { contentOf } from '../apply/content.ts';
import { ensure, found, prune, remove } from '../apply/owned.ts';
import { type Index, only } from '../runtime/cache.ts';
import { countRepair } from '../runtime/repairs.ts';
import { on, type Watch } from '../runtime/watch.ts';
import type { State } from '../state/state.ts';
import { type Component, componentOf, Identity, INSTALLED } from './model/identity.ts';

const IN_OWN_NAMESPACE: Kind[] = [Deployments, Jobs, Pods, Services, ServiceAccounts, Roles];
/** `spec.roles` may bind a role in any namespace. */
const ANYWHERE: Kind[] = [RoleBindings, ClusterRoleBindings];

export const WORKLOADS: Kind[] = [Deployments, Jobs];
export const ACCESSORIES: Kind[] = [ClusterRoleBindings, RoleBindings, Roles, ServiceAccounts, Services];

/** The objects that were installed for providers, as the watches show them, and the writes to them. */
export class Installed {
  readonly #target: Pick<State, 'client' | 'cache'>;
  /** By kind. */
  readonly #indexes = new Map<string, Index<KubeObject>>();
  /** By uid: what was last wanted of an object, and what the API server made of that. */
  readonly #settled = new Map<string | undefined, [wanted: KubeObject, stored: object]>();

  constructor({ client, cache, namespace }: State) {
    this.#target = { client, cache };
    for (const kind of [...IN_OWN_NAMESPACE, ...ANYWHERE]) {
      const installed = only(kind, { labelSelector: INSTALLED, ...(!ANYWHERE.includes(kind) && { namespace }) });
      this.#indexes.set(kind.kind, { kind: installed, keyOf: providerOf });
    }
  }

  /** They name the provider of each object that changes. */
  get watches(): Watch[] {
    return [...this.#indexes.values()].map(({ kind }) =>
      on(kind, ({ next, previous }) => {
        if (!next) this.#settled.delete(previous?.metadata.uid);
        return [previous, next].map(providerOf);
      }),
    );
  }

  pods(id: Identity, component: Component): Pod[] {
    return this.#labelledFor(id, Pods).filter((pod) => componentOf(pod) === component);
  }

  /** The object of this name. One that lost its labels is outside the watch, so what is not cached is read live. */
  async find<T extends KubeObject>(wanted: T, provider: KubeObject): Promise<T | undefined> {
    const informer = this.#target.cache.of(this.#of(wanted).kind);
    const live = informer.get(keyOf(wanted.metadata)) ?? (await informer.refresh(wanted.metadata));
    const owner = live && Identity.ofOwner(live);
    // Providers `x` and `x-init` have names in common.
    if (owner && owner.key !== Identity.ofOwner(wanted)?.key && this.#isInstalledFor(owner, live)) {
      throw new Error(`${wanted.kind} ${wanted.metadata.name} belongs to ${owner}. Give this provider another name.`);
    }
    if (live && !isA(ServiceAccounts, live) && this.#predates(live, provider)) {
      throw new Error(
        `${wanted.kind} ${wanted.metadata.name} existed before this provider, and Berth did not install it. Delete it, or give this provider another name.`,
      );
    }
    return live as T | undefined;
  }

  /** Creates the object, or repairs it. Writes nothing when it is as wanted. */
  async ensure<T extends KubeObject>(wanted: T, provider: KubeObject): Promise<T> {
    const { kind } = this.#of(wanted);
    const live = await this.find(wanted, provider);
    // A service account that was prepared for it is used as it is. Without the labels, it is never deleted.
    if (live && this.#predates(live, provider)) return live;
    const owner = { ...this.#target, made: (object: KubeObject) => !this.#predates(object, provider) };
    const [lastWanted, lastStored] = this.#settled.get(live?.metadata.uid) ?? [];
    const isUnchanged = isDeepStrictEqual(lastWanted, wanted);
    // The API server fills in defaults, and admission may change more, so only a dry run can tell whether an object
    // differs from what is wanted. Its answer holds until either of them changes.
    const stored = await ensure(owner, kind, wanted, live, async (next) => {
      const content = live && contentOf(live);
      if (isUnchanged && isDeepStrictEqual(lastStored, content)) return true;
      return isDeepStrictEqual(contentOf(await owner.client.replace(kind, next, { dryRun: true })), content);
    });
    if (isUnchanged && stored !== live) countRepair('provider');
    this.#settled.set(stored.metadata.uid, [wanted, contentOf(stored)]);
    return stored as T;
  }

  /** Deletes a component's objects of these kinds, but for those to keep. */
  async prune(id: Identity, component: Component, kinds: Kind[], keep: KubeObject[] = []): Promise<void> {
    const inventory = kinds.flatMap((kind) => found(this.#of(kind).kind, this.#labelledFor(id, kind)));
    await prune({ ...this.#target, made: ({ metadata }) => id.isNameOf(component, metadata.name) }, inventory, keep);
  }

  async delete(object: KubeObject, provider: KubeObject): Promise<void> {
    await remove({ ...this.#target, made: (live) => !this.#predates(live, provider) }, this.#of(object).kind, object);
  }

  /** Tells someone else's object from one of Berth's that has lost its labels. */
  #predates(live: KubeObject, provider: KubeObject): boolean {
    const { creationTimestamp = '' } = live.metadata;
    if (Identity.ofOwner(live) || live.metadata.ownerReferences?.some((owner) => owner.uid === provider.metadata.uid))
      return false;
    return creationTimestamp < (provider.metadata.creationTimestamp ?? '');
  }

  #isInstalledFor(id: Identity, { metadata }: KubeObject): boolean {
    return id.isNameOf('init-job', metadata.name) || id.isNameOf('controller', metadata.name);
  }

  #labelledFor<T extends KubeObject>(id: Identity, kind: Kind<T>): T[] {
    return this.#target.cache.lookUp(this.#of(kind), id.key) as T[];
  }

  #of({ kind }: { kind: string }): Index<KubeObject> {
    const index = this.#indexes.get(kind);
    if (!index) throw new Error(`No ${kind} is installed for providers`);
    return index;
  }
}

function providerOf(object: KubeObject | undefined): string | undefined {
  return object && Identity.ofOwner(object)?.key;
}
