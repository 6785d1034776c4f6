import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { Annotation } from '../api/keys.ts';
import { hasFinalizer, type Kind, type KubeObject, keyOf } from '../api/meta.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { isAlreadyExists, isConflict, isNotFound } from '../kube/errors.ts';
import { type ChangeHandler, Informer } from './informer.ts';

export interface Change<T> {
  key: string;
  /** As it is now or, if it is gone, as it last was. */
  object: T;
  next: T | undefined;
  previous: T | undefined;
}

export interface Patch {
  metadata?: object;
  spec?: object;
  status?: object;
}

/**
 * One informer for each kind, shared by everything in the process. Writes go through it and show in it at once,
 * so nobody acts twice on what they have already changed.
 */
export class Cache {
  readonly #informers = new Map<Kind, { informer: Informer<KubeObject>; filled: Promise<void> }>();

  constructor(
    private readonly client: KubeClient,
    private readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {}

  /** The first call for a kind starts watching it. Read only after `filled`. */
  of<T extends KubeObject>(kind: Kind<T>): Informer<T> {
    return this.#entry(kind).informer as unknown as Informer<T>;
  }

  async filled(...kinds: Kind[]): Promise<void> {
    await Promise.all(kinds.map((kind) => this.#entry(kind).filled));
  }

  /** Calls `handler` for each object that is there, and then for each change until `signal` aborts. */
  watch<T extends KubeObject>(kind: Kind<T>, signal: AbortSignal, handler: (change: Change<T>) => void): void {
    const notify: ChangeHandler<T> = (next, previous) => {
      const object = next ?? previous;
      if (object) handler({ key: keyOf(object.metadata), object, next, previous });
    };
    const informer = this.of(kind);
    for (const object of informer.values()) notify(object, undefined);
    onAbort(signal, informer.onChange(notify));
  }

  create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    return this.#write(kind, object, this.client.create(kind, object));
  }

  /** Creates an object unless one of that name exists. */
  async ensure<T extends KubeObject>(kind: Kind<T>, object: T): Promise<void> {
    await this.create(kind, object).catch((error: unknown) => {
      if (!isAlreadyExists(error)) throw error;
    });
  }

  replace<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    return this.#write(kind, object, this.client.replace(kind, object));
  }

  /** A merge patch that applies only to the version of `object` that was read. */
  patch<T extends KubeObject>(kind: Kind<T>, object: T, patch: Patch, subresource?: string): Promise<T> {
    const metadata = { ...patch.metadata, resourceVersion: object.metadata.resourceVersion };
    return this.#write(kind, object, this.client.patch(kind, object.metadata, { ...patch, metadata }, { subresource }));
  }

  /** Sets these fields of the status and leaves the rest. Writes nothing when they are already so. */
  async setStatus<T extends KubeObject & { status?: object }>(
    kind: Kind<T>,
    object: T,
    status: Partial<NonNullable<T['status']>>,
  ): Promise<T> {
    const current: Record<string, unknown> = { ...object.status };
    const changed = Object.entries(status).filter(([field, value]) => !isDeepStrictEqual(current[field], value));
    if (changed.length === 0) return object;
    const patch = Object.fromEntries(changed.map(([field, value]) => [field, value ?? null]));
    return this.patch(kind, object, { status: patch }, 'status');
  }

  async addFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T> {
    if (hasFinalizer(object, finalizer)) return object;
    return this.patch(kind, object, { metadata: { finalizers: [...(object.metadata.finalizers ?? []), finalizer] } });
  }

  async removeFinalizer<T extends KubeObject>(kind: Kind<T>, object: T, finalizer: string): Promise<T> {
    if (!hasFinalizer(object, finalizer)) return object;
    const finalizers = object.metadata.finalizers?.filter((other) => other !== finalizer);
    return this.patch(kind, object, { metadata: { finalizers } });
  }

  /** `openmcp.cloud/operation: reconcile` has done its work by waking the controller, which then removes it. */
  async acknowledgeReconcile<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    if (object.metadata.annotations?.[Annotation.operation] !== 'reconcile') return object;
    return this.patch(kind, object, { metadata: { annotations: { [Annotation.operation]: null } } });
  }

  async #write<T extends KubeObject>(kind: Kind<T>, object: T, call: Promise<T>): Promise<T> {
    try {
      const written = await call;
      this.of(kind).absorb(written);
      return written;
    } catch (error) {
      // The cache was behind. The retry should not have to wait for the watch.
      if (isStale(error) || isNotFound(error)) await this.of(kind).refresh(object.metadata);
      throw error;
    }
  }

  #entry(kind: Kind): { informer: Informer<KubeObject>; filled: Promise<void> } {
    let entry = this.#informers.get(kind);
    if (!entry) {
      const informer = new Informer(this.client, kind, { log: this.log });
      entry = { informer, filled: informer.start(this.signal) };
      // Whoever awaits `filled` gets the failure.
      entry.filled.catch(() => {});
      this.#informers.set(kind, entry);
    }
    return entry;
  }
}

/** Someone else wrote first. */
export function isStale(error: unknown): boolean {
  return isConflict(error) || isAlreadyExists(error);
}
