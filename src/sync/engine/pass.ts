import { KEPT_KINDS } from '../../api/resource-set.ts';
import { type InventoryEntry, NOT_CREATED_BY_BERTH, type TargetStatus } from '../../api/resource-sync.ts';
import { builtInKind, cycleThrough, inDependencyOrder, inStages } from '../../landscape/sets/order.ts';
import type { RenderedSet } from '../../landscape/sets/render.ts';
import { BUSY } from './attempts.ts';
import { holdsOn, isPoaching, ownersOf } from './claims.ts';
import { ailmentOf } from './health.ts';
import { type Address, idOf, nameOf } from './identity.ts';
import type { ManagedObjects, Unplaced, Wanted } from './objects.ts';
import { Tally } from './tally.ts';

export interface Result {
  status: TargetStatus;
  /** Some object cannot be written until `status` has been. */
  awaitsRecord: boolean;
  busy: boolean;
}

/** Whether a set's dependencies let it write: everything, only what it has written before, or only repairs. */
type Clearance = 'all' | 'known' | 'repairs';

/**
 * One look at everything: the sets, the recorded inventory and the watched objects. It starts the calls that are due
 * and never waits for one. Whatever then changes leads to another pass.
 */
export class Pass {
  readonly #sets: Map<string, RenderedSet>;
  readonly #recorded: Map<string, InventoryEntry>;
  readonly #inventory: Map<string, InventoryEntry>;
  readonly #tallies = new Map<string, Tally>();
  #awaitsRecord = false;

  constructor(
    sets: readonly RenderedSet[],
    recorded: readonly InventoryEntry[],
    private readonly objects: ManagedObjects,
  ) {
    this.#sets = new Map(sets.map((set) => [set.name, set]));
    this.#recorded = new Map(recorded.map((entry) => [idOf(entry), entry]));
    this.#inventory = new Map(this.#recorded);
    for (const set of sets) this.#tallies.set(set.name, new Tally(set.name, set));
  }

  run(): Result {
    const active = inDependencyOrder([...this.#sets.values()].filter((set) => !set.paused));
    const placed = new Map(active.map((set) => [set, set.objects.map((object) => this.objects.place(set, object))]));
    const all = [...placed.values()].flat().filter((item) => !('id' in item && isPoaching(item, this.#recorded)));
    const wanted = all.filter((item) => 'id' in item);
    const owners = ownersOf(wanted, this.#recorded, this.#sets);
    for (const { set } of this.#recorded.values()) this.#tally(set).objects++;
    for (const [set, items] of placed) this.#applySet(set, items, owners);

    const claimed = new Set(all.flatMap((item) => ('id' in item ? item.id : item.ids)));
    this.#pruneAllBut(claimed, all);
    this.objects.sweep((id) => claimed.has(id));
    return this.#result();
  }

  #applySet(set: RenderedSet, items: (Wanted | Unplaced)[], owners: ReadonlyMap<string, RenderedSet>): void {
    const tally = this.#tally(set.name);
    const clearance = this.#clearance(set, tally);
    const seen = new Set<string>();
    for (const stage of inStages(items, (item) => item.object)) {
      if (set.strict && (tally.busy || !tally.isInPlace)) return;
      const isItsTurn = clearance !== 'repairs' && !tally.settling;
      for (const item of stage) {
        if (!('id' in item)) {
          // Its CRD may be in a stage or a set that is still under way.
          if (clearance === 'all') tally.note(item.address, isItsTurn ? item.progress : BUSY);
        } else if (set.strict && owners.get(item.id) !== set) {
          tally.note(item.address, { state: 'failed', message: NOT_CREATED_BY_BERTH });
        } else if (owners.get(item.id) !== set || seen.has(item.id)) {
          const rival = owners.get(item.id)?.name;
          const message = rival === set.name ? 'is in the set twice' : `is also in set ${rival}, which keeps it`;
          tally.note(item.address, { state: 'failed', message });
        } else {
          seen.add(item.id);
          if (clearance === 'all' || this.#recorded.has(item.id)) this.#applyObject(item, isItsTurn, tally);
        }
      }
    }
  }

  #applyObject(wanted: Wanted, isItsTurn: boolean, tally: Tally): void {
    const { id, set, address } = wanted;
    const recorded = this.#recorded.get(id);
    const uid = this.objects.uidOf(wanted, recorded);
    // A tenant namespace that outlasts its request must not lose its quota.
    const keep = set.strict || isKept(address, set) || undefined;
    this.#inventory.set(id, { set: set.name, ...address, uid, keep });

    // An entry with another uid would not cover what is about to be created, if this process died just then.
    const isRecorded = recorded !== undefined && (recorded.uid === undefined || recorded.uid === uid);
    this.#awaitsRecord ||= !isRecorded;
    const isRepair = this.objects.wasApplied(wanted) && builtInKind(address) !== 'CustomResourceDefinition';
    const progress = isRecorded && (isItsTurn || isRepair) ? this.objects.ensure(wanted, uid) : BUSY;
    tally.note(address, progress, isRepair);

    const live = uid ? this.objects.live(wanted) : undefined;
    const ailment = live && ailmentOf(live);
    if (ailment) tally.unhealthy.push(`${nameOf(address)} ${ailment}`);
  }

  #clearance({ name, dependsOn = [] }: RenderedSet, tally: Tally): Clearance {
    const cycle = cycleThrough(name, (other) => this.#sets.get(other)?.dependsOn ?? []);
    if (cycle) {
      tally.failures.push(`spec.dependsOn is a cycle: ${cycle.join(' → ')}`);
      return 'known';
    }
    const missing = dependsOn.filter((other) => !this.#tallies.get(other)?.isInPlace);
    if (missing.some((other) => this.#tallies.get(other)?.settling)) {
      tally.busy = tally.settling = true;
      return 'repairs';
    }
    for (const other of missing) {
      const why = this.#sets.has(other) ? 'is not applied' : 'is not applied, or does not select this cluster';
      tally.waits.push(`Waits for set ${other}, which ${why}`);
    }
    return missing.length > 0 ? 'known' : 'all';
  }

  #pruneAllBut(claimed: ReadonlySet<string>, items: readonly (Wanted | Unplaced)[]): void {
    const stays = (id: string, { set }: InventoryEntry): boolean => claimed.has(id) || holdsOn(this.#sets.get(set));
    const leaving = [...this.#recorded].filter(([id, entry]) => !stays(id, entry));
    if (leaving.length === 0) return;
    // The inventory counts too: it alone knows the objects of a set that is paused or cannot be rendered.
    const staying = [...this.#recorded].filter(([id, entry]) => stays(id, entry)).map(([, entry]) => entry);
    const inhabitants = [...staying, ...items.map(({ address }) => address)];
    // What replaces an object is applied first. A controller outlives the objects whose finalizers it must remove.
    const blocked = new Set([...this.#tallies.values()].filter((tally) => tally.settling).map(({ name }) => name));
    for (const stage of inStages(leaving, ([, entry]) => entry).reverse()) {
      const waiting = new Set(blocked);
      for (const [id, entry] of stage) {
        const set = this.#sets.get(entry.set);
        const keep = set ? isKept(entry, set) : entry.keep;
        const spared = set?.strict ? [] : inhabitants;
        const progress = waiting.has(entry.set) ? BUSY : this.objects.remove({ ...entry, keep }, spared);
        if (progress.state === 'busy' || progress.state === 'waiting') blocked.add(entry.set);
        if (progress.state === 'done') this.#inventory.delete(id);
        else this.#tally(entry.set).leftovers = true;
        this.#tally(entry.set).note(entry, progress);
      }
    }
  }

  #result(): Result {
    const inventory = [...this.#inventory.values()];
    for (const tally of this.#tallies.values()) tally.objects = 0;
    for (const { set } of inventory) this.#tally(set).objects++;
    const tallies = [...this.#tallies.values()]
      .filter(({ name, objects }) => objects > 0 || this.#sets.has(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const reports = tallies.map((tally) => tally.report());
    const sets = reports.filter(({ name, state }) => state !== 'Applied' || !this.#sets.get(name)?.quiet);
    const status = { sets, inventory };
    return { status, awaitsRecord: this.#awaitsRecord, busy: tallies.some(({ busy }) => busy) };
  }

  #tally(name: string): Tally {
    const tally = this.#tallies.get(name) ?? new Tally(name);
    this.#tallies.set(name, tally);
    return tally;
  }
}

function isKept(address: Address, set: RenderedSet): boolean {
  const kind = builtInKind(address);
  return KEPT_KINDS.some((kept) => kept === kind) && !set.prune?.includes(kind);
}
