import { type Kind, type KubeObject, keyOf, type ObjectRef } from '../api/meta.ts';
import type { Context } from './context.ts';

/**
 * Secrets or ConfigMaps. Providers' Secrets carry no label to select by, and a platform cluster may hold gigabytes of
 * others, so only metadata is watched. An object is read when someone asks for it, and kept until it changes.
 */
export class Contents<T extends KubeObject> {
  readonly #read = new Map<string, T>();
  /** By key and watched version. Many clusters ask for one source at once, and must not each hold a copy. */
  readonly #reading = new Map<string, Promise<T | undefined>>();
  #following: Promise<void> | undefined;

  constructor(
    private readonly kind: Kind<T>,
    private readonly heads: Kind,
    private readonly cluster: Pick<Context, 'client' | 'cache'>,
  ) {}

  /** As fresh as the watch, except that what the watch does not know is asked for live. */
  async get(ref: ObjectRef): Promise<T | undefined> {
    await this.#follow();
    const key = keyOf(ref);
    const version = (): string | undefined => this.cluster.cache.of(this.heads).get(key)?.metadata.resourceVersion;
    const known = this.#read.get(key);
    if (known && known.metadata.resourceVersion === version()) return known;
    const live = await this.#fetch(ref, version());
    if (live && live.metadata.resourceVersion === version()) this.#read.set(key, live);
    return live;
  }

  #fetch(ref: ObjectRef, watchedVersion: string | undefined): Promise<T | undefined> {
    if (watchedVersion === undefined) return this.cluster.client.get(this.kind, ref);
    const id = `${keyOf(ref)}@${watchedVersion}`;
    const reading =
      this.#reading.get(id) ?? this.cluster.client.get(this.kind, ref).finally(() => this.#reading.delete(id));
    this.#reading.set(id, reading);
    return reading;
  }

  #follow(): Promise<void> {
    this.#following ??= this.cluster.cache.filled(this.heads).then(() => {
      this.cluster.cache
        .of(this.heads)
        .onChange((_next, previous) => previous && this.#read.delete(keyOf(previous.metadata)));
    });
    return this.#following;
  }
}
