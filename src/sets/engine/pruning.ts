import { builtInKind, groupOf, type KubeObject } from '../../api/meta.ts';
import { KEPT_KINDS } from '../../api/resource-set.ts';
import { CREATED_AS, type InventoryEntry, SYNC_NAME, SyncLabel } from '../../api/resource-sync.ts';
import { VolumeClaims } from '../../api/storage.ts';
import type { Address } from '../../apply/address.ts';
import { managersOf } from '../../apply/managed-fields.ts';
import type { ObjectClient } from '../../apply/object-client.ts';
import { remove } from '../../apply/owned.ts';
import type { RenderedSet } from '../model/render.ts';
import { DONE, IN_DOUBT, type Progress } from './attempts.ts';
import { isListedBy, originByEvidence } from './origin.ts';

export function isKept(head: Pick<Address, 'apiVersion' | 'kind'>, set: RenderedSet): boolean {
  const kind = builtInKind(head);
  return KEPT_KINDS.some((kept) => kept === kind) && !set.prune?.includes(kind);
}

/** Why an object that has left its set is let go, and not deleted. `inhabitants` are the objects that must stay. */
export async function reasonToKeep(
  api: ObjectClient,
  entry: InventoryEntry,
  set: RenderedSet,
  inhabitants: readonly Address[],
): Promise<string | undefined> {
  if (entry.origin === 'Adopted') return 'it existed before the set';
  if (isKept(entry, set)) return 'spec.prune does not name its kind';
  if (set.strict) return undefined;
  if (await holdsAny(api, entry, inhabitants)) return 'it holds objects that stay';
  if (builtInKind(entry) !== 'Namespace' || !isKept(VolumeClaims, set)) return undefined;
  const { items } = await api.client.list(VolumeClaims, { ...api.options, namespace: entry.name });
  return items.length > 0 ? 'it holds PersistentVolumeClaims, and spec.prune does not name that kind' : undefined;
}

/** Deletes the object that the entry names if Berth made it, and no other of that name. */
export async function pruneEntry(
  { client, kind, options }: ObjectClient,
  entry: InventoryEntry,
  set?: RenderedSet,
): Promise<Progress> {
  const live = await client.get(kind, entry, options);
  if (!live || !isListedBy(entry, live)) return DONE;
  const { uid } = live.metadata;
  const origin = entry.origin ?? (set?.strict ? 'Created' : originByEvidence(live, entry.set));
  if (!(await remove({ client, options, made: () => origin === 'Created' }, kind, live))) return IN_DOUBT;
  const remains = await client.get(kind, entry, options);
  return remains && remains.metadata.uid === uid ? beingDeleted(remains) : DONE;
}

/** Takes Berth's labels off. An adopted object also loses Berth as a manager, so it is never taken for one of Berth's. */
export async function letGo({ client, kind, options }: ObjectClient, entry: InventoryEntry): Promise<Progress> {
  const live = await client.get(kind, entry, options);
  if (!live || !isListedBy(entry, live)) return DONE;
  const { uid, resourceVersion } = live.metadata;
  const labels = { [SyncLabel.set]: null, [SyncLabel.required]: null };
  const others = managersOf(live).filter(({ manager }) => manager !== SYNC_NAME);
  // The API server ignores an empty list, and takes one empty entry for it.
  const disowned = entry.origin === 'Adopted' && { resourceVersion, managedFields: others.length > 0 ? others : [{}] };
  const annotations = entry.origin === 'Created' ? { [CREATED_AS]: uid } : undefined;
  await client.patch(kind, entry, { metadata: { uid, labels, annotations, ...disowned } }, options);
  return DONE;
}

/** The object that the entry names, unless it is gone or someone has taken Berth's label off. */
export async function stillLabelled(
  { client, kind, options }: ObjectClient,
  entry: InventoryEntry,
): Promise<KubeObject | undefined> {
  const live = await client.get(kind, entry, options);
  return live && isListedBy(entry, live) && live.metadata.labels?.[SyncLabel.set] ? live : undefined;
}

export async function unguard({ client, kind, options }: ObjectClient, { metadata }: KubeObject): Promise<void> {
  await client.patch(
    kind,
    metadata,
    { metadata: { uid: metadata.uid, labels: { [SyncLabel.required]: null } } },
    options,
  );
}

export function beingDeleted({ metadata: { finalizers } }: KubeObject): Progress {
  return {
    state: 'waiting',
    message: `is being deleted${finalizers ? `, and waits for ${finalizers.join(', ')}` : ''}`,
  };
}

/** Whether one of `objects` would vanish with this Namespace or CRD. */
async function holdsAny(api: ObjectClient, container: Address, objects: readonly Address[]): Promise<boolean> {
  const kind = builtInKind(container);
  if (kind === 'Namespace') return objects.some(({ namespace }) => namespace === container.name);
  if (kind !== 'CustomResourceDefinition') return false;
  const crd = await api.client.get(api.kind, container, api.options);
  const spec = (crd as { spec?: { group: string; names: { kind: string } } } | undefined)?.spec;
  return objects.some((object) => groupOf(object) === spec?.group && object.kind === spec.names.kind);
}
