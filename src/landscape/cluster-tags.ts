import type { ClusterInfo } from './cluster-info.ts';
import { lowerBound } from './sorted.ts';
import { type Basis, purposesOf, type Usage } from './usage.ts';

/** What clusters can be looked up by: a namespace, the request of a reservation, a purpose, or a sort of tenant. */
export type Tag = `in ${string}` | `for ${string}` | `serves ${string}` | `has ${Unsettled | 'failed'}`;

/** The tenants that a view may leave out. Few clusters have one. */
export type Unsettled = Extract<Basis, 'hold' | 'orphan' | 'pin'>;

const UNSETTLED: readonly Unsettled[] = ['hold', 'orphan', 'pin'];

/** Finds clusters without a pass over all of them. */
export class ClusterTags {
  readonly #keys = new Map<Tag, string[]>();
  readonly #tags = new Map<string, Tag[]>();

  /** Cluster keys, sorted. Valid until the next update. */
  get(tag: Tag): readonly string[] {
    return this.#keys.get(tag) ?? [];
  }

  update(key: string, cluster: ClusterInfo | undefined, usage: Usage): void {
    const before = this.#tags.get(key) ?? [];
    const after = cluster ? tagsOf(cluster, usage) : [];
    if (before.length === after.length && before.every((tag, i) => tag === after[i])) return;
    for (const tag of before) if (!after.includes(tag)) this.#remove(tag, key);
    for (const tag of after) if (!before.includes(tag)) this.#add(tag, key);
    if (cluster) this.#tags.set(key, after);
    else this.#tags.delete(key);
  }

  #add(tag: Tag, key: string): void {
    const keys = this.#keys.get(tag) ?? [];
    keys.splice(placeOf(key, keys), 0, key);
    this.#keys.set(tag, keys);
  }

  #remove(tag: Tag, key: string): void {
    const keys = this.#keys.get(tag) ?? [];
    keys.splice(placeOf(key, keys), 1);
    if (keys.length === 0) this.#keys.delete(tag);
  }
}

function placeOf(key: string, keys: readonly string[]): number {
  return lowerBound(keys, (other) => other < key);
}

function tagsOf(cluster: ClusterInfo, usage: Usage): Tag[] {
  const tags: Tag[] = [`in ${cluster.object.metadata.namespace}`];
  if (cluster.reservedFor !== undefined) tags.push(`for ${cluster.reservedFor}`);
  if (cluster.failed) tags.push('has failed');
  if (!cluster.terminating) for (const purpose of purposesOf(cluster, usage)) tags.push(`serves ${purpose}`);
  for (const basis of UNSETTLED) if (usage.count(basis) > 0) tags.push(`has ${basis}`);
  return tags;
}
