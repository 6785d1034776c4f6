import { builtInKind, type KubeObject } from '../../api/meta.ts';
import {
  CREATED_AS,
  CREATED_FOR,
  type InventoryEntry,
  type Origin,
  SYNC_NAME,
  SyncLabel,
} from '../../api/resource-sync.ts';
import { managersOf, owns } from '../../apply/managed-fields.ts';
import { cut } from '../../landscape/names.ts';
import { GUARD_SET } from '../model/guard.ts';
import type { RenderedSet } from '../model/render.ts';

/** Which object is at an address, and who made it. Empty while none is known to be there. */
export type Provenance = Pick<InventoryEntry, 'uid' | 'origin'>;

const SELECTOR = ['spec', 'selector'];

/** A field that whoever creates such an object must set, and that nobody can change. The creator stays its manager. */
const SET_AT_CREATION = new Map([
  ['Deployment', SELECTOR],
  ['DaemonSet', SELECTOR],
  ['StatefulSet', SELECTOR],
  ['RoleBinding', ['roleRef']],
  ['ClusterRoleBinding', ['roleRef']],
  ['StorageClass', ['provisioner']],
  ['CustomResourceDefinition', ['spec', 'group']],
]);

/** Of what is at the address of an object that a set wants, if anything. `listed` is what the inventory has there. */
export function originOf(live: KubeObject | undefined, set: RenderedSet, listed: Provenance): Origin | undefined {
  // Whatever takes the place of a Required object is repaired like it, and is never deleted.
  const isSuccessor = set.required && !set.strict && listed.origin !== undefined && listed.origin !== 'Adopted';
  if (!live) return isSuccessor ? 'Unknown' : undefined;
  const { uid, annotations } = live.metadata;
  const isListed = uid === listed.uid;
  if (set.strict) {
    const isOwn = wasAppliedByBerth(live) && annotations?.[CREATED_FOR] === set.name;
    return isListed || isOwn ? 'Created' : 'Adopted';
  }
  if (annotations?.[CREATED_AS] === uid) return 'Created';
  if (isListed || wasAppliedByBerth(live)) return originByEvidence(live, set.name);
  return isSuccessor ? 'Unknown' : 'Adopted';
}

/**
 * Of an object that Berth has written to, by its managedFields. Each manager's entry has the time of its last change, so
 * this must be asked before Berth writes again.
 */
export function originByEvidence(live: KubeObject, set: string): 'Created' | 'Unknown' {
  if (set === GUARD_SET) return 'Created';
  const managers = managersOf(live).filter(({ subresource }) => !subresource);
  const [berth] = managers.filter(({ manager }) => manager === SYNC_NAME);
  const others = managers.filter(({ manager }) => manager !== SYNC_NAME);
  if (!berth) return 'Unknown';
  const field = SET_AT_CREATION.get(builtInKind(live));
  if (field) return owns(berth, field) && !others.some((other) => owns(other, field)) ? 'Created' : 'Unknown';
  const wasThereAtCreation = ({ time = '' }: { time?: string }): boolean =>
    time <= (live.metadata.creationTimestamp ?? '');
  return wasThereAtCreation(berth) && !others.some(wasThereAtCreation) ? 'Created' : 'Unknown';
}

/** Whether `live` is the object that the entry stands for, and not another of its name. */
export function isListedBy({ uid, set }: InventoryEntry, live: KubeObject): boolean {
  if (uid) return uid === live.metadata.uid;
  return wasAppliedByBerth(live) && live.metadata.labels?.[SyncLabel.set] === cut(set, 63);
}

/** Labels get copied to others' objects, and the record of who wrote does not. */
export function wasAppliedByBerth(live: KubeObject): boolean {
  return managersOf(live).some(({ manager }) => manager === SYNC_NAME);
}
