import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../api/meta.ts';
import type { Node, PodOutline } from '../../api/nodes.ts';
import { type Standing, standingOf } from './marks.ts';
import { countsFor, isPerNode, nodeOf } from './pods.ts';
import { type Owner, type Tenant, tenantOf } from './tenants.ts';

/** The objects of one cluster that isolation depends on. */
export interface Population {
  nodes: Node[];
  namespaces: KubeObject[];
  pods: PodOutline[];
}

/** Counts an owner as present on a node before its pod shows there. */
export interface Hold {
  node: string;
  owner: Owner;
}

interface Entry {
  node?: Node;
  occupants: Set<PodOutline | Hold>;
  standing: Standing;
}

const EMPTY = standingOf(undefined, []);
const NO_TENANT = tenantOf(undefined);

/** Who is on which node. Each change returns the nodes whose standing it changed, so that reading one costs nothing. */
export class Occupancy {
  readonly #entries = new Map<string, Entry>();
  readonly #tenants = new Map<string, Tenant>();

  static of({ nodes, namespaces, pods }: Population): Occupancy {
    const occupancy = new Occupancy();
    for (const namespace of namespaces) occupancy.setNamespace(namespace.metadata.name, namespace);
    for (const node of nodes) occupancy.setNode(node.metadata.name, node);
    for (const pod of pods) occupancy.replace(undefined, pod);
    return occupancy;
  }

  /** The same object for as long as nothing in it changes. A node that is not known yet is empty. */
  standing(node: string): Standing {
    return this.#entries.get(node)?.standing ?? EMPTY;
  }

  tenant(namespace: string): Tenant {
    return this.#tenants.get(namespace) ?? NO_TENANT;
  }

  tenants(): Iterable<Tenant> {
    return this.#tenants.values();
  }

  ownerOf(pod: PodOutline): Owner | undefined {
    const { namespace = '' } = pod.metadata;
    return countsFor(namespace, this.tenant(namespace), isPerNode(pod));
  }

  setNode(name: string, node: Node | undefined): string[] {
    this.#entry(name).node = node;
    return this.#recount(name);
  }

  /** Also returns the dedicated nodes, whose taint depends on which tenants there are. */
  setNamespace(name: string, namespace: KubeObject | undefined): string[] {
    const tenant = tenantOf(namespace);
    if (isDeepStrictEqual(tenant, this.tenant(name))) return [];
    if (namespace) this.#tenants.set(name, tenant);
    else this.#tenants.delete(name);
    return [...this.#entries].flatMap(([node, { occupants, standing }]) => {
      const affected = [...occupants].some((one) => 'metadata' in one && one.metadata.namespace === name);
      const changed = affected ? this.#recount(node) : [];
      return standing.dedication ? [node] : changed;
    });
  }

  /** Adds, exchanges or removes a pod or a hold. `previous` must be the very object that was added. */
  replace(previous: PodOutline | Hold | undefined, next: PodOutline | Hold | undefined): string[] {
    const [from, to] = [previous, next].map((one) => one && ('metadata' in one ? nodeOf(one) : one.node));
    if (previous && from) this.#entry(from).occupants.delete(previous);
    if (next && to) this.#entry(to).occupants.add(next);
    return [...new Set([from, to])].flatMap((node) => (node ? this.#recount(node) : []));
  }

  #entry(name: string): Entry {
    const entry = this.#entries.get(name) ?? { occupants: new Set(), standing: EMPTY };
    this.#entries.set(name, entry);
    return entry;
  }

  #recount(name: string): string[] {
    const entry = this.#entry(name);
    const owners = new Set<Owner>();
    for (const one of entry.occupants) {
      const owner = 'metadata' in one ? this.ownerOf(one) : one.owner;
      if (owner) owners.add(owner);
    }
    if (!entry.node && entry.occupants.size === 0) this.#entries.delete(name);
    const standing = standingOf(entry.node, [...owners].sort());
    if (isDeepStrictEqual(standing, entry.standing)) return [];
    entry.standing = standing;
    return [name];
  }
}
