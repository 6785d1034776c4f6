import { Namespaces } from '../api/core.ts';
import { headOf, isA, nameOf } from '../api/meta.ts';
import { RBAC_KINDS } from '../api/rbac.ts';
import { ensure, found, type Owner, prune } from '../apply/owned.ts';
import type { KubeClient } from '../kube/client.ts';
import { ignoring, isAlreadyExists } from '../kube/errors.ts';
import { MADE_FOR, type Rbac, type RbacObject } from './model/rbac.ts';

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
 * Makes the objects that carry `mark` in a cluster exactly these, and returns them as stored. Rights are taken before
 * any are given, so that a failure leaves too few and not too many.
 */
export async function converge(client: KubeClient, mark: string, { namespaces, objects }: Rbac): Promise<RbacObject[]> {
  const owner: Owner<RbacObject> = { client, made: ({ metadata }) => metadata.labels?.[MADE_FOR] === mark };
  const labelSelector = `${MADE_FOR}=${mark}`;
  const lists = RBAC_KINDS.map(async (kind) =>
    found(kind, (await client.list<RbacObject>(kind, { labelSelector })).items),
  );
  const inventory = (await Promise.all(lists)).flat();
  await prune(owner, inventory, objects);

  const live = new Map(inventory.map(({ object }) => [nameOf(object), object]));
  const stored: RbacObject[] = [];
  const missing = objects.filter((object) => !live.has(nameOf(object)));
  for (const object of objects) {
    if (live.has(nameOf(object))) stored.push(await write(owner, object, live.get(nameOf(object))));
  }
  for (const name of missing.length > 0 ? namespaces : []) {
    if (await client.get(Namespaces, { name })) continue;
    await client.create(Namespaces, headOf(Namespaces, { name })).catch(ignoring(409));
  }
  // In order: a binding must not come to be when the name of its role turns out to be someone else's.
  for (const object of missing) stored.push(await write(owner, object));
  return stored;
}

function write(owner: Owner<RbacObject>, object: RbacObject, live?: RbacObject): Promise<RbacObject> {
  const kind = RBAC_KINDS.find((candidate) => isA(candidate, object));
  if (!kind) throw new Error(`No ${object.kind} is made for an AccessRequest`);
  return ensure(owner, kind, object, live).catch((error: unknown) => {
    if (!isAlreadyExists(error)) throw error;
    const advice = 'Choose another name, or bind it with roleRefs.';
    throw new Obstacle('NameTaken', `${nameOf(object)} exists, and was not made for this request. ${advice}`);
  });
}
