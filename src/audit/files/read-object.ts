import { z } from 'zod';
import { type Definition, namespaceName, objectName } from '../../api/definition.ts';
import { DEFINITIONS } from '../../api/definitions.ts';
import { groupOf, isA, type Kind, type KubeObject } from '../../api/meta.ts';
import { Policies } from '../../api/policy.ts';
import { type Problem, problemsOf } from '../../api/problems.ts';
import { labels } from '../../api/selector.ts';
import { excessOf } from '../../api/size.ts';
import { didYouMean } from '../../landscape/phrases.ts';
import { policyProblems } from '../../landscape/policies/own-rules.ts';
import { isMapping, type Shape, shapeOf, tidy } from '../../landscape/shape.ts';
import { AUDITED_KINDS } from '../snapshot.ts';

interface Reading {
  kind: Kind;
  definition?: Definition;
  schema: z.ZodType;
  shape: Shape;
}

const LOOSE_LIST = 'is a list of objects without "kind: List". Make them its items, or put "---" between them.';

const GROUPS = new Set(DEFINITIONS.map(groupOf));

const metadata = z
  .object({
    name: objectName,
    generateName: z.string(),
    namespace: namespaceName,
    labels,
    annotations: z.record(z.string(), z.string()),
    finalizers: z.array(z.string()),
    ownerReferences: z.array(z.looseObject({})),
    uid: z.string(),
    generation: z.int(),
    creationTimestamp: z.string(),
    deletionTimestamp: z.string(),
    deletionGracePeriodSeconds: z.unknown(),
    resourceVersion: z.unknown(),
    managedFields: z.unknown(),
    selfLink: z.unknown(),
  })
  .partial()
  .refine((given) => Boolean(given.name ?? given.generateName), 'needs a name');

const READINGS: readonly Reading[] = AUDITED_KINDS.map((kind) => {
  const definition = DEFINITIONS.find((known) => known === kind);
  const { spec = z.unknown().optional(), status = z.unknown() } = definition ?? {};
  const head = z.object({ apiVersion: z.string(), kind: z.string(), metadata, spec });
  // A status is its controller's word, and may have fields that Berth does not know.
  const shape = shapeOf(head.extend({ status: z.unknown() }));
  return { kind, definition, schema: head.extend({ status: status.optional() }), shape };
});

/** Checks one document. No problems and no object means that it is none of Berth's business. */
export function readObject(value: unknown): { object: KubeObject; kind: Kind } | Problem[] {
  if (isLooseList(value)) return [{ path: [], message: LOOSE_LIST }];
  if (!isMapping(value)) return [];
  const reading = readingOf(value);
  if (!reading) return slipsInHead(value);

  const excess = reading.definition && excessOf(reading.definition, value);
  if (excess) return [excess];
  const unknown: Problem[] = [];
  const tidied = tidy(value, reading.shape, unknown);
  if (unknown.length > 0) return unknown;
  const parsed = reading.schema.safeParse(tidied);
  if (!parsed.success) return problemsOf(reading.schema, tidied);
  const object = parsed.data as KubeObject;
  const problems = isA(Policies, object) ? policyProblems(object) : [];
  return problems.length > 0 ? problems : { object, kind: reading.kind };
}

function readingOf(value: unknown): Reading | undefined {
  if (!isMapping(value)) return undefined;
  return READINGS.find(({ kind }) => kind.kind === value.kind && kind.apiVersion === value.apiVersion);
}

/** Such as the output of `jq .items`. kubectl refuses it, and to pass over it would be a clean audit of nothing. */
function isLooseList(value: unknown): boolean {
  const items = isMapping(value) ? value.items : value;
  return Array.isArray(items) && items.some(readingOf);
}

/** A slip in `kind` or `apiVersion` must not hide an object from the audit. */
function slipsInHead(value: Record<string, unknown>): Problem[] {
  const { apiVersion, kind } = value;
  const miscased = Object.keys(value).find((key) => key !== 'kind' && key.toLowerCase() === 'kind');
  if (miscased && DEFINITIONS.some((known) => known.kind === value[miscased])) {
    return [{ path: [miscased], message: 'must be written "kind"' }];
  }
  const meant = DEFINITIONS.find((known) => known.kind === kind);
  if (meant) {
    if (apiVersion === meant.apiVersion) return [];
    // Other projects have a Cluster or a Policy too, but in a group of their own.
    const near =
      typeof apiVersion !== 'string' ||
      !apiVersion.includes('/') ||
      GROUPS.has(groupOf({ apiVersion })) ||
      didYouMean(apiVersion, [meant.apiVersion]) !== '';
    return near ? [{ path: ['apiVersion'], message: `must be ${meant.apiVersion} for a ${meant.kind}` }] : [];
  }
  const siblings = DEFINITIONS.filter((known) => known.apiVersion === apiVersion).map((known) => known.kind);
  if (siblings.length === 0) return [];
  if (typeof kind !== 'string') return [{ path: ['kind'], message: 'is required' }];
  const plain = kind.normalize('NFKC');
  const hint = siblings.includes(plain) ? 'Type it in plain letters.' : didYouMean(plain, siblings).trim();
  return hint ? [{ path: ['kind'], message: `${apiVersion} has no ${kind}. ${hint}` }] : [];
}
