import { createHash } from 'node:crypto';
import { groupOf, type KubeObject, keyOf } from '../api/meta.ts';
import type { InventoryEntry } from '../api/resource-sync.ts';
import { contentOf } from './content.ts';

export type Address = Pick<InventoryEntry, 'apiVersion' | 'kind' | 'namespace' | 'name'>;

/** Without the version: an object whose manifest moves to a newer one is still the same object. */
export function idOf(address: Address): string {
  return `${groupOf(address)}/${address.kind}/${keyOf(address)}`;
}

export function nameAt(address: Address): string {
  return `${address.kind} ${keyOf(address)}`;
}

const digests = new WeakMap<KubeObject, string>();

/** Changes with everything that a manifest can set, and not with the status or the API server's bookkeeping. */
export function digestOf(object: KubeObject): string {
  let digest = digests.get(object);
  if (!digest) {
    digest = createHash('sha256')
      .update(JSON.stringify(contentOf(object)))
      .digest('base64');
    digests.set(object, digest);
  }
  return digest;
}
