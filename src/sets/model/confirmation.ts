import { createHash } from 'node:crypto';
import type { KubeObject } from '../../api/meta.ts';
import { isolatesNodes, type Purpose } from '../../api/purpose.ts';
import { type ResourceSet, UNINSTALL } from '../../api/resource-set.ts';
import type { Holding } from '../../api/resource-sync.ts';

type Contents = NonNullable<Holding['contents']>;

const FULLER: readonly Contents[] = ['None', 'Certificates', 'Objects', 'Mixed'];

export function contentsOf({ spec }: ResourceSet): Contents {
  if (spec.resources?.length && spec.from?.length) return 'Mixed';
  if (spec.resources?.length || spec.from?.length) return 'Objects';
  return spec.certificates?.length ? 'Certificates' : 'None';
}

/** Losing all of `resources` or all of `from` counts, whatever else the set keeps. */
export function isEmptied(set: ResourceSet, before: Contents): boolean {
  return FULLER.indexOf(contentsOf(set)) < FULLER.indexOf(before);
}

/**
 * Stands for all in a set that decides which clusters get something from it. Users keep it in Git, so it depends on no
 * landscape and no order of lists, and a field that is added here must leave it the same while that field is unset.
 */
export function selectionOf(set: ResourceSet): string {
  const { clusters = {}, target, mode, enabledByDefault } = set.spec;
  const { purposes = [], classes = [], endpoints = [], selector = {} } = clusters;
  return hashOf([
    `target ${target}`,
    `contents ${contentsOf(set)}`,
    ...(mode === 'Addon' ? [enabledByDefault ? 'addon on' : 'addon off'] : []),
    ...(clusters.orderedByProvider ? ['orderedByProvider'] : []),
    ...(clusters.nodeIsolation ? ['nodeIsolation'] : []),
    ...purposes.map((name) => `purpose ${name}`),
    ...classes.map((name) => `class ${name}`),
    ...endpoints.map((name) => `endpoint ${name}`),
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `label ${key} In ${value}`),
    ...(selector.matchExpressions ?? []).map(
      ({ key, operator, values = [] }) => `label ${key} ${operator} ${[...values].sort().join()}`,
    ),
  ]);
}

/** The same for a Purpose, which selects sets through its `nodeIsolation`. */
export function isolationOf(purpose: Purpose): string {
  return hashOf([`purpose ${purpose.metadata.name}`, `isolates ${isolatesNodes(purpose)}`]);
}

export function confirms({ metadata }: KubeObject, value: string): boolean {
  return metadata.annotations?.[UNINSTALL] === value;
}

/** As it is written in YAML, where eight digits would be a number. */
export function annotationFor(value: string): string {
  return `${UNINSTALL}: "${value}"`;
}

function hashOf(terms: string[]): string {
  const text = [...new Set(terms)].sort().join('\n');
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}
