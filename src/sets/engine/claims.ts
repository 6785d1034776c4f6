import type { InventoryEntry } from '../../api/resource-sync.ts';
import type { RenderedSet } from '../model/render.ts';

export interface Claim {
  id: string;
  set: RenderedSet;
}

/** What such a set wants is not fully known, so it gives up nothing that it has. */
export function holdsOn(set: RenderedSet | undefined): boolean {
  return Boolean(set?.paused || set?.problems?.length);
}

/** A strict set has no claim to what is another's in the inventory, even once that other has let it go. */
export function isPoaching({ id, set }: Claim, recorded: ReadonlyMap<string, InventoryEntry>): boolean {
  return set.strict === true && (recorded.get(id)?.set ?? set.name) !== set.name;
}

/**
 * The one set that may write each object. The set in the inventory keeps it for as long as it wants it, so that rivals
 * never take turns. A free object goes to a Required set before an Addon, and then by name. A strict set comes
 * last, until it has created the object.
 */
export function ownersOf(
  claims: readonly Claim[],
  recorded: ReadonlyMap<string, InventoryEntry>,
  sets: ReadonlyMap<string, RenderedSet>,
): Map<string, RenderedSet> {
  const owners = new Map<string, RenderedSet>();
  for (const [id, entry] of recorded) {
    const set = sets.get(entry.set);
    if (set && holdsOn(set)) owners.set(id, set);
  }
  for (const { id, set } of claims) {
    const entry = recorded.get(id);
    const rank = ({ name, required, strict }: RenderedSet): string => {
      if (strict && !entry?.uid) return `3${name}`;
      return name === entry?.set ? '0' : `${required ? 1 : 2}${name}`;
    };
    const rival = owners.get(id);
    if (!rival || rank(set) < rank(rival)) owners.set(id, set);
  }
  return owners;
}
