import { z } from 'zod';
import type { ConfigMap } from '../api/core.ts';
import { freeObject } from '../api/definition.ts';
import type { ResourceSet } from '../api/resource-set.ts';

/** The ConfigMap in which `init` keeps each set as it last shipped it. What differs from that is an edit. */
export const SHIPPED_RECORD = 'berth-shipped-sets';

const content = z.object({ labels: freeObject, annotations: freeObject, spec: freeObject });
/** The parts of a set that Berth ships. */
export type Content = z.output<typeof content>;

export function contentOf({ metadata: { labels = {}, annotations = {} }, spec }: ResourceSet): Content {
  return { labels, annotations, spec };
}

export function withContent(set: ResourceSet, merged: unknown): ResourceSet {
  const { spec, ...metadata } = content.parse(merged);
  return { ...set, metadata: { ...set.metadata, ...metadata }, spec } as ResourceSet;
}

/** A damaged entry counts as none, and then every difference is taken for an edit. */
export function recordedIn(record: ConfigMap | undefined, set: string): Content | undefined {
  try {
    return content.parse(JSON.parse(record?.data?.[set] ?? ''));
  } catch {
    return undefined;
  }
}
