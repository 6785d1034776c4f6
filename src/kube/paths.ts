import type { Kind, ObjectRef } from '../api/meta.ts';
import { ApiError } from './errors.ts';

/** Without a namespace, the collection across all of them. */
export function collectionPath(kind: Kind, namespace?: string): string {
  const root = kind.apiVersion.includes('/') ? '/apis' : '/api';
  const scope = kind.namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${root}/${kind.apiVersion}${scope}/${kind.plural}`;
}

export function objectPath(kind: Kind, ref: ObjectRef, subresource?: string): string {
  const path = `${collectionPath(kind, namespaceOf(kind, ref))}/${segment(ref.name)}`;
  return subresource ? `${path}/${subresource}` : path;
}

export function namespaceOf(kind: Kind, { namespace, name }: ObjectRef): string | undefined {
  if (kind.namespaced && !namespace) throw new ApiError(400, 'BadRequest', `${kind.kind} "${name}" needs a namespace`);
  return namespace;
}

/** Escaping is not enough: the server decodes before it routes, and an empty name addresses the whole collection. */
export function isPathSegment(name: string): boolean {
  return Boolean(name) && name !== '.' && name !== '..' && !/[/%]/.test(name);
}

function segment(name: string): string {
  if (!isPathSegment(name)) throw new ApiError(400, 'BadRequest', `"${name}" is not a valid name`);
  return encodeURIComponent(name);
}
