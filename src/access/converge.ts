import { isDeepStrictEqual } from 'node:util';
import { Namespaces } from '../api/core.ts';
import { headOf } from '../api/definition.ts';
import type { Kind } from '../api/meta.ts';
import { RBAC_KINDS } from '../api/rbac.ts';
import type { KubeClient } from '../kube/client.ts';
import { isAlreadyExists } from '../kube/errors.ts';
import { MADE_FOR, MADE_IN, nameOf, type Rbac, type RbacObject } from './model/rbac.ts';

/** Something that the request's author, or the cluster's, has to mend. */
export class Obstacle extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Makes the objects that carry `mark` in a cluster exactly these, and returns them as stored. Nothing without the mark
 * is ever changed. Rights are taken before any are given, so that a failure leaves too few and not too many.
 */
export async function converge(client: KubeClient, mark: string, { namespaces, objects }: Rbac): Promise<RbacObject[]> {
  const labelSelector = `${MADE_FOR}=${mark}`;
  const lists = await Promise.all(RBAC_KINDS.map((kind) => client.list<RbacObject>(kind, { labelSelector })));
  const found = new Map(lists.flatMap(({ items }) => items).map((object) => [nameOf(object), object]));
  const wanted = new Map(objects.map((object) => [nameOf(object), object]));

  const stored: RbacObject[] = [];
  for (const [name, current] of found) {
    const object = wanted.get(name);
    const { uid, resourceVersion } = current.metadata;
    if (!object || !isDeepStrictEqual(object.roleRef, current.roleRef)) {
      await client.delete(kindOf(current), current.metadata, { uid });
      continue;
    }
    const changed = { ...object, metadata: { ...object.metadata, resourceVersion } };
    stored.push(grantsTheSame(current, object) ? current : await client.replace(kindOf(object), changed));
    wanted.delete(name);
  }

  for (const name of wanted.size > 0 ? namespaces : []) await ensureNamespace(client, name);
  // In order: a binding must not come to be when the name of its role turns out to be someone else's.
  for (const object of wanted.values()) stored.push(await create(client, object));
  return stored;
}

function kindOf(object: RbacObject): Kind<RbacObject> {
  const found = RBAC_KINDS.find(({ kind }) => kind === object.kind);
  if (!found) throw new Error(`No ${object.kind} is made for an AccessRequest`);
  return found;
}

function grantsTheSame(a: RbacObject, b: RbacObject): boolean {
  const terms = ({ rules = [], subjects = [], metadata }: RbacObject): unknown => [
    rules,
    subjects,
    metadata.annotations?.[MADE_IN],
  ];
  return isDeepStrictEqual(terms(a), terms(b));
}

async function ensureNamespace(client: KubeClient, name: string): Promise<void> {
  if (await client.get(Namespaces, { name })) return;
  await client.create(Namespaces, headOf(Namespaces, { name })).catch((error: unknown) => {
    if (!isAlreadyExists(error)) throw error;
  });
}

async function create(client: KubeClient, object: RbacObject): Promise<RbacObject> {
  try {
    return await client.create(kindOf(object), object);
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
    const advice = 'Choose another name, or bind it with roleRefs.';
    throw new Obstacle('NameTaken', `${nameOf(object)} exists, and was not made for this request. ${advice}`);
  }
}
