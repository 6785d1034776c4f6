import type { KubeObject } from '../api/meta.ts';

/** Kubernetes' FieldsV1: `f:<name>` is a field, and `k:<JSON>` the item of a list that has those keys. */
export interface Fields {
  [step: string]: Fields;
}

/** An entry of `metadata.managedFields`. */
export interface Manager {
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: Fields;
}

/** Only a live read has them: a cache drops them. */
export function managersOf({ metadata }: KubeObject): Manager[] {
  return (metadata as { managedFields?: Manager[] }).managedFields ?? [];
}

export function owns({ fieldsV1 }: Manager, path: readonly string[]): boolean {
  return path.reduce((fields, name) => fields?.[`f:${name}`], fieldsV1) !== undefined;
}
