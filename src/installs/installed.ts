import { isDeepStrictEqual } from 'node:util';
import { isA, isTerminating, type Kind, type KubeObject, keyOf } from '../api/meta.ts';
import { ClusterRoleBindings, RoleBindings, Roles, ServiceAccounts } from '../api/rbac.ts';
import { Deployments, Jobs, type Pod, Pods, Services } from '../api/workloads.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Index } from '../runtime/cache.ts';
import { type Cache, only } from '../runtime/cache.ts';
import { countRepair } from '../runtime/repairs.ts';
import type { Watch } from '../runtime/watch.ts';
import { on } from '../runtime/watch.ts';
import type { State } from '../state/state.ts';
import { contentOf, needsRecreating, repaired } from './model/drift.ts';
import { type Component, componentOf, Identity, INSTALLED } from './model/identity.ts';

const IN_OWN_NAMESPACE: Kind[] = [Deployments, Jobs, Pods, Services, ServiceAccounts, Roles];
/** `spec.roles` may bind a role in any namespace. */
const ANYWHERE: Kind[] = [RoleBindings, ClusterRoleBindings];

export const WORKLOADS: Kind[] = [Deployments, Jobs];
export const ACCESSORIES: Kind[] = [ClusterRoleBindings, RoleBindings, Roles, ServiceAccounts, Services];

/** The objects that were installed for providers, as the watches show them, and the writes to them. */
export class Installed {
  readonly #client: KubeClient;
  readonly #cache: Cache;
  /** By kind. */
  readonly #indexes = new Map<string, Index<KubeObject>>();
  /** By uid: what was last wanted of an object, and what the API server made of that. */
  readonly #settled = new Map<string | undefined, [wanted: KubeObject, stored: object]>();

  constructor({ client, cache, namespace }: State) {
    this.#client = client;
    this.#cache = cache;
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
    const informer = this.#cache.of(this.#of(wanted).kind);
    const found = informer.get(keyOf(wanted.metadata)) ?? (await informer.refresh(wanted.metadata));
    const owner = found && Identity.ofOwner(found);
    // Providers `x` and `x-init` have names in common.
    if (owner && owner.key !== Identity.ofOwner(wanted)?.key && this.#isInstalledFor(owner, found)) {
      throw new Error(`${wanted.kind} ${wanted.metadata.name} belongs to ${owner}. Give this provider another name.`);
    }
    if (found && !isA(ServiceAccounts, found) && this.#predates(found, provider)) {
      throw new Error(
        `${wanted.kind} ${wanted.metadata.name} existed before this provider, and Berth did not install it. Delete it, or give this provider another name.`,
      );
    }
    return found as T | undefined;
  }

  /** Creates the object, or repairs it. Writes nothing when it is as wanted. */
  async ensure<T extends KubeObject>(wanted: T, provider: KubeObject): Promise<T> {
    const { kind } = this.#of(wanted);
    let current = await this.find(wanted, provider);
    // A service account that was prepared for it is used as it is. Without the labels, it is never deleted.
    if (current && this.#predates(current, provider)) return current;
    if (current && needsRecreating(current, wanted)) {
      await this.delete(current);
      current = undefined;
    }
    const stored = current ? await this.#repair(current, wanted) : await this.#client.create(kind, wanted);
    this.#cache.of(kind).absorb(stored);
    this.#settled.set(stored.metadata.uid, [wanted, contentOf(stored)]);
    return stored as T;
  }

  /** Deletes a component's objects of these kinds, but for those to keep. */
  async prune(id: Identity, component: Component, kinds: Kind[], keep: KubeObject[] = []): Promise<void> {
    const placeOf = ({ kind, metadata }: KubeObject): string => `${kind} ${keyOf(metadata)}`;
    const kept = new Set(keep.map(placeOf));
    for (const object of kinds.flatMap((kind) => this.#labelledFor(id, kind))) {
      const unwanted = id.isNameOf(component, object.metadata.name) && !kept.has(placeOf(object));
      if (unwanted && !isTerminating(object)) await this.delete(object);
    }
  }

  delete(object: KubeObject): Promise<void> {
    return this.#cache.delete(this.#of(object).kind, object);
  }

  /**
   * The API server fills in defaults, and admission may change more, so only a dry run can tell whether an object
   * differs from what is wanted. Its answer holds until either of them changes.
   */
  async #repair(current: KubeObject, wanted: KubeObject): Promise<KubeObject> {
    const { kind } = this.#of(wanted);
    const content = contentOf(current);
    if (isDeepStrictEqual(this.#settled.get(current.metadata.uid), [wanted, content])) return current;
    const next = repaired(current, wanted);
    if (isDeepStrictEqual(contentOf(next), content)) return current;
    if (isDeepStrictEqual(contentOf(await this.#client.replace(kind, next, { dryRun: true })), content)) return current;
    const stored = await this.#client.replace(kind, next);
    // Where what is wanted has changed, this was an upgrade.
    if (isDeepStrictEqual(this.#settled.get(current.metadata.uid)?.[0], wanted)) countRepair('provider');
    return stored;
  }

  /** Tells someone else's object from one of Berth's that has lost its labels. */
  #predates(found: KubeObject, provider: KubeObject): boolean {
    const { creationTimestamp = '' } = found.metadata;
    if (Identity.ofOwner(found) || found.metadata.ownerReferences?.some((owner) => owner.uid === provider.metadata.uid))
      return false;
    return creationTimestamp < (provider.metadata.creationTimestamp ?? '');
  }

  #isInstalledFor(id: Identity, { metadata }: KubeObject): boolean {
    return id.isNameOf('init-job', metadata.name) || id.isNameOf('controller', metadata.name);
  }

  #labelledFor<T extends KubeObject>(id: Identity, kind: Kind<T>): T[] {
    return this.#cache.lookUp(this.#of(kind), id.key) as T[];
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
