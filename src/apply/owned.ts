import { isDeepStrictEqual } from 'node:util';
import { isTerminating, type Kind, type KubeObject, nameOf } from '../api/meta.ts';
import type { KubeClient } from '../kube/client.ts';
import type { CallOptions } from '../kube/transport.ts';
import type { Cache } from '../runtime/cache.ts';
import { contentOf, merged, needsRecreating } from './content.ts';

// Berth changes and deletes only what it made. A feature says how it knows that, and these functions hold it to that.

/** Someone on whose behalf Berth keeps objects in one cluster. */
export interface Owner<T extends KubeObject = KubeObject> {
  client: KubeClient;
  /** If given, writes show in it at once. */
  cache?: Cache;
  options?: CallOptions;
  /** Whether Berth made this object for this owner. */
  made(live: T): boolean;
}

/** An object as it was read, and where it lives in the API. */
export interface Found<T extends KubeObject = KubeObject> {
  kind: Kind;
  object: T;
}

export class NameTaken extends Error {
  constructor(live: KubeObject) {
    super(`${nameOf(live)} exists, and Berth did not make it for this.`);
  }
}

/**
 * Creates `wanted`, or makes `live` say the same, and writes nothing when it does. `isSettled` may excuse a difference,
 * such as a default that the API server would fill in again.
 */
export async function ensure<T extends KubeObject>(
  owner: Owner<T>,
  kind: Kind<T>,
  wanted: T,
  live: T | undefined,
  isSettled?: (next: T) => Promise<boolean>,
): Promise<T> {
  const writer = owner.cache ?? owner.client;
  if (!live) return writer.create(kind, wanted, owner.options);
  if (!owner.made(live)) throw new NameTaken(live);
  if (needsRecreating(live, wanted)) {
    await remove(owner, kind, live);
    return writer.create(kind, wanted, owner.options);
  }
  const next = merged(live, wanted);
  if (isDeepStrictEqual(contentOf(next), contentOf(live)) || (await isSettled?.(next))) return live;
  return writer.replace(kind, next, owner.options);
}

/** Deletes this very object, and no later one of its name. False means that it is not the owner's, and stays. */
export async function remove<T extends KubeObject>(owner: Owner<T>, kind: Kind, live: T): Promise<boolean> {
  if (!owner.made(live)) return false;
  if (isTerminating(live)) return true;
  await owner.client.delete(kind, live.metadata, { ...owner.options, uid: live.metadata.uid });
  await owner.cache?.of(kind).refresh(live.metadata);
  return true;
}

/** Deletes what the owner has in `inventory` and no longer wants, and returns that. */
export async function prune<T extends KubeObject>(
  owner: Owner<T>,
  inventory: readonly Found<T>[],
  wanted: readonly KubeObject[] = [],
): Promise<T[]> {
  const kept = new Set(wanted.map(nameOf));
  const pruned: T[] = [];
  for (const { kind, object } of inventory) {
    if (!kept.has(nameOf(object)) && (await remove(owner, kind, object))) pruned.push(object);
  }
  return pruned;
}

export function found<T extends KubeObject>(kind: Kind, objects: readonly T[]): Found<T>[] {
  return objects.map((object) => ({ kind, object }));
}
