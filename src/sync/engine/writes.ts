import { type Secret, secretData } from '../../api/core.ts';
import { groupOf, isTerminating, type Kind, type KubeObject } from '../../api/meta.ts';
import {
  CREATED_FOR,
  type InventoryEntry,
  NOT_CREATED_BY_BERTH,
  SYNC_NAME,
  SyncLabel,
} from '../../api/resource-sync.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isAlreadyExists, isConflict } from '../../kube/errors.ts';
import type { CallOptions } from '../../kube/transport.ts';
import { cut } from '../../landscape/names.ts';
import { builtInKind } from '../../landscape/sets/order.ts';
import type { RenderedSet } from '../../landscape/sets/render.ts';
import { DONE, type Progress } from './attempts.ts';
import type { Address } from './identity.ts';
import { explainRefusal, isImmutableChange, isSafeToRecreate } from './refusals.ts';

/** The calls for one object. */
export interface Line {
  client: KubeClient;
  kind: Kind;
  options: CallOptions;
}

/** The manifest as it is sent: with Berth's labels, and without what an export from another cluster drags along. */
export function bodyOf(object: KubeObject, namespace: string | undefined, set: RenderedSet): KubeObject {
  const name = cut(set.name, 63);
  const labels = {
    ...object.metadata.labels,
    [SyncLabel.set]: name,
    [SyncLabel.required]: set.required ? name : undefined,
  };
  const bookkeeping = { uid: undefined, resourceVersion: undefined, managedFields: undefined };
  const mark = set.strict && { annotations: { ...object.metadata.annotations, [CREATED_FOR]: set.name } };
  const body = { ...peaceable(object), metadata: { ...object.metadata, ...bookkeeping, ...mark, namespace, labels } };
  if (builtInKind(object) !== 'Secret') return body as KubeObject;
  // Server-side apply does not track `stringData`, so a key that left it would stay.
  const { stringData, ...secret } = body as Secret;
  const texts = Object.values(stringData ?? {}).every((text) => typeof text === 'string');
  return (texts ? { ...secret, data: { ...secret.data, ...secretData(stringData ?? {}) } } : body) as KubeObject;
}

/** Without the fields over which sync and one of Kubernetes' controllers would undo each other's work for ever. */
function peaceable(object: KubeObject & { aggregationRule?: unknown; spec?: object }): KubeObject {
  const kind = builtInKind(object);
  // Published manifests give an aggregated role `rules: []`, for the controller to fill.
  if (kind === 'ClusterRole' && object.aggregationRule) return { ...object, rules: undefined } as KubeObject;
  // A Job that is cleaned up would be put back, and run again.
  if (kind === 'Job') return { ...object, spec: { ...object.spec, ttlSecondsAfterFinished: undefined } } as KubeObject;
  return object;
}

/** Applies to the object with this uid only. Without one, it creates, or takes over what is there if the set adopts. */
export async function apply(
  line: Line,
  body: KubeObject,
  uid: string | undefined,
  set: RenderedSet,
): Promise<KubeObject> {
  const { client, kind, options } = line;
  const send = (precondition: object): Promise<KubeObject> =>
    client.apply(
      kind,
      { ...body, metadata: { ...body.metadata, ...precondition } },
      { ...options, fieldManager: SYNC_NAME },
    );
  if (uid || (set.adopt !== false && !set.strict)) return send({ uid });
  try {
    // No object has this version, and a create ignores it. So this creates, or conflicts.
    return await send({ resourceVersion: '1' });
  } catch (error) {
    const live = isConflict(error) ? await client.get(kind, body.metadata, options) : undefined;
    if (!live) throw error;
    const isOwn = wasAppliedByBerth(live) && (!set.strict || live.metadata.annotations?.[CREATED_FOR] === set.name);
    if (isOwn) return send({ uid: live.metadata.uid });
    throw new Error(NOT_CREATED_BY_BERTH);
  }
}

/** Deletes an object whose immutable field has changed, so that it can be applied. Throws `refusal` in any other case. */
export async function makeWay(line: Line, body: KubeObject, refusal: unknown, confidential: boolean): Promise<void> {
  const { client, kind, options } = line;
  const live = isImmutableChange(refusal) ? await client.get(kind, body.metadata, options) : undefined;
  // A changed uid is refused in the same words, and means only that the cache is behind.
  if (!live || String(refusal).includes('metadata.uid')) throw refusal;
  if (!isSafeToRecreate(live, body)) {
    const cause = explainRefusal(refusal, confidential);
    throw new Error(`an immutable field has changed, and recreating could lose data. Delete it yourself: ${cause}`);
  }
  // Validation comes before the name is found taken. What could not be created again is not deleted.
  await client.create(kind, body, { ...options, dryRun: true }).catch((error: unknown) => {
    if (!isAlreadyExists(error)) throw error;
  });
  await client.delete(kind, body.metadata, { ...options, uid: live.metadata.uid });
}

/** Deletes the object that the entry names, and no other of that name. One that is to be kept only loses the labels. */
export async function prune({ client, kind, options }: Line, entry: InventoryEntry): Promise<Progress> {
  const live = await client.get(kind, entry, options);
  if (!live || !(entry.uid ? entry.uid === live.metadata.uid : wasAppliedFor(entry.set, live))) return DONE;
  const { uid } = live.metadata;
  if (entry.keep) {
    const labels = { [SyncLabel.set]: null, [SyncLabel.required]: null };
    await client.patch(kind, entry, { metadata: { uid, labels } }, options);
    return DONE;
  }
  if (!isTerminating(live)) await client.delete(kind, entry, { ...options, uid });
  const remains = await client.get(kind, entry, options);
  return remains && remains.metadata.uid === uid ? beingDeleted(remains) : DONE;
}

/** Whether one of `objects` would vanish with this Namespace or CRD. */
export async function holdsAny(line: Line, container: Address, objects: readonly Address[]): Promise<boolean> {
  const kind = builtInKind(container);
  if (kind === 'Namespace') return objects.some(({ namespace }) => namespace === container.name);
  if (kind !== 'CustomResourceDefinition') return false;
  const crd = await line.client.get(line.kind, container, line.options);
  const spec = (crd as { spec?: { group: string; names: { kind: string } } } | undefined)?.spec;
  return objects.some((object) => groupOf(object) === spec?.group && object.kind === spec.names.kind);
}

export function beingDeleted({ metadata: { finalizers } }: KubeObject): Progress {
  return {
    state: 'waiting',
    message: `is being deleted${finalizers ? `, and waits for ${finalizers.join(', ')}` : ''}`,
  };
}

/** Settles an entry that has no uid yet. Labels get copied to others' objects, and the record of who wrote does not. */
function wasAppliedByBerth({ metadata }: KubeObject): boolean {
  const { managedFields } = metadata as { managedFields?: { manager?: string }[] };
  return managedFields?.some(({ manager }) => manager === SYNC_NAME) ?? false;
}

function wasAppliedFor(set: string, live: KubeObject): boolean {
  return wasAppliedByBerth(live) && live.metadata.labels?.[SyncLabel.set] === cut(set, 63);
}
