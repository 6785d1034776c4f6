import pLimit from 'p-limit';
import { isTerminating, type KubeObject, keyOf } from '../../api/meta.ts';
import type { InventoryEntry } from '../../api/resource-sync.ts';
import { pause } from '../../kube/abort.ts';
import { countRepair } from '../../kube/repairs.ts';
import type { CallOptions } from '../../kube/transport.ts';
import type { RenderedObject, RenderedSet } from '../../landscape/sets/render.ts';
import { Attempts, BUSY, DONE, type Progress } from './attempts.ts';
import { reasonToHold } from './backend.ts';
import { hasNameClash, isUsable } from './health.ts';
import { type Address, digestOf, idOf, nameOf } from './identity.ts';
import { explainRefusal } from './refusals.ts';
import { reasonToStay } from './taken-nodes.ts';
import { CALL_MS, type Site, type Watch, Watches } from './watches.ts';
import { apply, beingDeleted, bodyOf, holdsAny, makeWay, prune } from './writes.ts';

const CALLS_AT_ONCE = 8;
/** Against another writer who insists: after a burst, one object is written twice a second at most. */
const BURST = 100;
const PACE_MS = 500;

/** An object of a set, at its place in the cluster. */
export interface Wanted extends RenderedObject {
  set: RenderedSet;
  address: Address;
  id: string;
  watch: Watch;
}

/** An object whose kind the cluster has not confirmed, so that it may have either of `ids`. */
export interface Unplaced extends RenderedObject {
  address: Address;
  ids: string[];
  progress: Progress;
}

/** What the last apply sent, and what the cluster made of it. Comparing with that needs no knowledge of defaults. */
interface Applied {
  sent: string;
  result: string;
  uid: string | undefined;
}

/** The objects at one site. Every method answers at once from memory, and starts the calls that are due. */
export class ManagedObjects {
  readonly #attempts: Attempts;
  readonly #watches: Watches;
  readonly #options: CallOptions;
  readonly #limit = pLimit(CALLS_AT_ONCE);
  readonly #applied = new Map<string, Applied>();
  /** By id: when its writes so far will have been paid for, at `PACE_MS` each. */
  readonly #paidUntil = new Map<string, number>();

  constructor(
    private readonly site: Site,
    wake: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.#attempts = new Attempts(wake);
    this.#watches = new Watches(site, this.#attempts, wake, signal);
    this.#options = { signal, timeoutMs: CALL_MS };
  }

  get inFlight(): boolean {
    return this.#attempts.inFlight;
  }

  place(set: RenderedSet, rendered: RenderedObject): Wanted | Unplaced {
    const { apiVersion, kind, metadata } = rendered.object;
    const { confinedTo } = this.site;
    const global = { apiVersion, kind, name: metadata.name };
    const namespaced = { ...global, namespace: metadata.namespace || (confinedTo ?? 'default') };
    const watch: Watch | Progress =
      confinedTo && namespaced.namespace !== confinedTo
        ? { state: 'failed', message: `a ClusterNamespace set may write only to namespace ${confinedTo}` }
        : this.#watches.of(rendered.object);
    if ('state' in watch) {
      const address = metadata.namespace ? namespaced : global;
      return { ...rendered, address, ids: [idOf(global), idOf(namespaced)], progress: watch };
    }
    const address = watch.kind.namespaced ? namespaced : global;
    return { ...rendered, set, address, id: idOf(address), watch };
  }

  live({ watch, address }: Wanted): KubeObject | undefined {
    return watch.informer.get(keyOf(address));
  }

  /** The uid of the object that is there now, if it is known to be the one that Berth wrote. */
  uidOf(wanted: Wanted, recorded: InventoryEntry | undefined): string | undefined {
    const uid = this.live(wanted)?.metadata.uid;
    return uid === recorded?.uid || uid === this.#applied.get(wanted.id)?.uid ? uid : undefined;
  }

  /** Whether this very manifest was applied before, so that applying it again is a repair. */
  wasApplied(wanted: Wanted): boolean {
    return this.#applied.get(wanted.id)?.sent === versionOf(wanted);
  }

  ensure(wanted: Wanted, uid: string | undefined): Progress {
    const live = this.live(wanted);
    if (live && uid && isTerminating(live)) return beingDeleted(live);
    if (live && uid && this.wasApplied(wanted) && this.#applied.get(wanted.id)?.result === digestOf(live)) {
      if (isUsable(live)) return DONE;
      return hasNameClash(live) ? { state: 'failed', message: 'another CRD has its names' } : BUSY;
    }
    const version = [versionOf(wanted), wanted.set.adopt, uid, live && digestOf(live), this.#watches.epoch].join();
    const confidential = wanted.confidential === true || wanted.object.kind === 'Secret';
    return this.#attempts.run(wanted.id, version, async () => {
      await this.#pace(wanted.id);
      return this.#call(() => this.#write(wanted, uid, confidential), confidential);
    });
  }

  /** A Namespace or CRD that would take one of `inhabitants` with it is only let go. */
  remove(entry: InventoryEntry, inhabitants: readonly Address[]): Progress {
    const { client, confinedTo, log } = this.site;
    // The inventory can be written by a process with fewer rights than this one.
    if (confinedTo && entry.namespace !== confinedTo) return DONE;
    const work = async (): Promise<Progress> => {
      const kind = await this.#watches.discovery.servedKindOf(entry, this.#options);
      if (!kind || (confinedTo && !kind.namespaced)) return DONE;
      const stay = await reasonToStay(entry, client, this.#options);
      if (stay) return { state: 'waiting', message: stay };
      const line = { client, kind, options: this.#options };
      const keep = entry.keep || (await holdsAny(line, entry, inhabitants));
      const progress = await prune(line, { ...entry, keep });
      if (progress === DONE) log.info({ set: entry.set, object: nameOf(entry) }, keep ? 'Let go' : 'Pruned');
      return progress;
    };
    return this.#attempts.run(idOf(entry), `prune ${entry.uid} ${entry.keep}`, () =>
      this.#call(work, entry.kind === 'Secret'),
    );
  }

  /** Ends a pass: what it did not ask about is no longer watched, retried or remembered. */
  sweep(isWanted: (id: string) => boolean): void {
    this.#watches.sweep();
    this.#attempts.sweep();
    for (const memory of [this.#applied, this.#paidUntil]) {
      for (const id of memory.keys()) if (!isWanted(id)) memory.delete(id);
    }
  }

  /** Call after the signal has aborted. */
  settle(): Promise<void> {
    return this.#attempts.settle();
  }

  async #write(wanted: Wanted, uid: string | undefined, confidential: boolean): Promise<Progress | undefined> {
    const { object, set, address, id, watch } = wanted;
    const { client, log } = this.site;
    const hold = uid ? undefined : await reasonToHold(object, client, this.#options);
    if (hold) return { state: 'held', message: hold };

    const line = { client, kind: watch.kind, options: this.#options };
    const body = bodyOf(object, address.namespace, set);
    const about = { set: set.name, object: nameOf(address) };
    const seen = this.live(wanted)?.metadata.resourceVersion;
    try {
      const result = await apply(line, body, uid, set);
      const drifted = this.wasApplied(wanted) && result.metadata.resourceVersion !== seen;
      if (drifted) countRepair('resource-set');
      log[drifted ? 'info' : 'debug'](about, drifted ? 'Repaired' : 'Applied');
      this.#applied.set(id, { sent: versionOf(wanted), result: digestOf(result), uid: result.metadata.uid });
      watch.informer.absorb(result);
    } catch (error) {
      await makeWay(line, body, error, confidential);
      log.info(about, 'Deleted, to be created again with another immutable field');
      await watch.informer.refresh(address, this.#options);
    }
    return undefined;
  }

  #call(work: () => Promise<Progress | undefined>, confidential: boolean): Promise<Progress | undefined> {
    return this.#limit(work).catch((error: unknown) => ({
      state: 'failed',
      message: explainRefusal(error, confidential),
    }));
  }

  async #pace(id: string): Promise<void> {
    const now = performance.now();
    const paidUntil = Math.max(this.#paidUntil.get(id) ?? 0, now) + PACE_MS;
    this.#paidUntil.set(id, paidUntil);
    const early = paidUntil - now - BURST * PACE_MS;
    if (early > 0) await pause(early, this.signal);
  }
}

function versionOf({ object, set }: Wanted): string {
  return `${digestOf(object)} ${set.name} ${set.required}`;
}
