import type { AccessRequest } from '../api/access-request.ts';
import { type Secret, Secrets, secretData } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import { headOf, keyOf, type ObjectRef } from '../api/meta.ts';
import { ensure, type Owner, remove } from '../apply/owned.ts';
import { cut } from '../landscape/names.ts';
import type { State } from '../state/state.ts';
import { Obstacle } from './converge.ts';
import { MADE_FOR, markOf, marksOf } from './model/rbac.ts';

/** The uid of the service account that the token belongs to. With another account, the token is void. */
const ACCOUNT_UID = `${BERTH_PREFIX}account-uid`;

export function secretRefOf({ metadata }: AccessRequest): ObjectRef {
  return { namespace: metadata.namespace, name: `${cut(metadata.name, 52)}.kubeconfig` };
}

export function accountUidIn({ metadata }: Secret): string | undefined {
  return metadata.annotations?.[ACCOUNT_UID];
}

/** The request's Secret, if it has one yet. Fails if the name is someone else's. */
export async function readSecret(access: AccessRequest, { secrets }: State): Promise<Secret | undefined> {
  const secret = await secrets.get(secretRefOf(access));
  if (!secret || belongsTo(secret, access)) return secret;
  const message = `Secret ${keyOf(secret.metadata)} exists, and was not made for this request. Delete it, or rename the request.`;
  throw new Obstacle('SecretTaken', message);
}

export async function writeSecret(
  access: AccessRequest,
  current: Secret | undefined,
  { keys, accountUid }: { keys: Record<string, string>; accountUid?: string },
  { client }: State,
): Promise<Secret> {
  const { apiVersion, kind, metadata } = access;
  const { labels, annotations } = marksOf(access);
  const head = headOf(Secrets, {
    ...secretRefOf(access),
    labels,
    annotations: { ...annotations, ...(accountUid && { [ACCOUNT_UID]: accountUid }) },
    ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid ?? '', controller: true }],
  });
  const owner: Owner<Secret> = { client, made: (secret) => belongsTo(secret, access) };
  return ensure(owner, Secrets, { ...head, data: secretData(keys) }, current);
}

export async function deleteSecret(access: AccessRequest, { secrets, client }: State): Promise<void> {
  const secret = await secrets.get(secretRefOf(access));
  if (secret) await remove({ client, made: (live) => belongsTo(live, access) }, Secrets, secret);
}

/** Another provider's Secret, from before a takeover, has only the owner. */
function belongsTo({ metadata }: Secret, access: AccessRequest): boolean {
  const owned = metadata.ownerReferences?.some(({ uid }) => uid === access.metadata.uid) ?? false;
  return owned || metadata.labels?.[MADE_FOR] === markOf(access);
}
