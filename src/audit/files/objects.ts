import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { namespaceName, objectName } from '../../api/definition.ts';
import { DEFINITIONS } from '../../api/definitions.ts';
import { isA, type Kind, type KubeObject } from '../../api/meta.ts';
import { Policies } from '../../api/policy.ts';
import { formatProblem, type Problem, problemsOf } from '../../api/problems.ts';
import { labels } from '../../api/selector.ts';
import type { Document } from '../../documents/reader.ts';
import { isMapping, type Shape, shapeOf, tidy } from '../../landscape/config/layers.ts';
import { generatedName } from '../../landscape/names.ts';
import { counted, didYouMean } from '../../landscape/phrases.ts';
import { policyProblems } from '../../landscape/policy/own-rules.ts';
import { AUDITED_KINDS } from '../../state/snapshot.ts';
import { idOf, sortedBy } from '../inventory.ts';

/** An object from a file, with its defaults, a name and, if its kind has one, a namespace. */
export interface FileObject {
  object: KubeObject;
  locate: Document['locate'];
}

interface Reading {
  kind: Kind;
  schema: z.ZodType;
  shape: Shape;
}

const PROBLEMS_SHOWN = 10;
const LOOSE_LIST = 'is a list of objects without "kind: List". Make them its items, or put "---" between them.';

const groupOf = (apiVersion: string): string | undefined => apiVersion.split('/')[0];
const GROUPS = new Set(DEFINITIONS.map(({ apiVersion }) => groupOf(apiVersion)));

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
  const { spec = z.unknown().optional(), status = z.unknown() } = DEFINITIONS.find((known) => known === kind) ?? {};
  const head = z.object({ apiVersion: z.string(), kind: z.string(), metadata, spec });
  // A status is its controller's word, and may have fields that Berth does not know.
  const shape = shapeOf(head.extend({ status: z.unknown() }));
  return { kind, schema: head.extend({ status: status.optional() }), shape };
});

/**
 * Checks documents as the API server and admission would, and passes over those of other kinds. The result is in an
 * order of its own, whatever the order of the files. The error has a line, with file and line, for each problem.
 */
export function objectsIn(documents: readonly Document[], namespace: string): FileObject[] {
  const found = new Map<string, FileObject>();
  const problems: { locate: Document['locate']; problem: Problem }[] = [];
  const namesakes = new Map<string, number>();
  for (const { value, locate } of documents) {
    const read = readObject(value);
    if (Array.isArray(read)) {
      for (const problem of read) problems.push({ locate, problem });
      continue;
    }
    const { object, kind } = read;
    object.metadata.namespace = kind.namespaced ? (object.metadata.namespace ?? namespace) : undefined;
    object.metadata.name ??= nameFor(object, namesakes);

    const twin = found.get(idOf(object));
    if (!twin) found.set(idOf(object), { object, locate });
    else if (!isDeepStrictEqual(twin.object, object)) {
      const path = ['metadata', 'name'];
      const message = `${idOf(object)} is also at ${twin.locate(path)}, and differs. Keep one of them.`;
      problems.push({ locate, problem: { path, message } });
    }
  }
  if (problems.length === 0) return sortedBy([...found.values()], ({ object }) => idOf(object));

  const lines = problems
    .slice(0, PROBLEMS_SHOWN)
    .map(({ locate, problem }) => `${locate(problem.path)}: ${formatProblem(problem)}`.replace(/\p{Cc}/gu, ' '));
  if (problems.length > PROBLEMS_SHOWN) lines.push(`and ${counted(problems.length - PROBLEMS_SHOWN, 'more problem')}`);
  throw new Error(lines.join('\n'));
}

/** No problems and no object means that it is none of Berth's business. */
function readObject(value: unknown): { object: KubeObject; kind: Kind } | Problem[] {
  if (isLooseList(value)) return [{ path: [], message: LOOSE_LIST }];
  if (!isMapping(value)) return [];
  const reading = readingOf(value);
  if (!reading) return slipsInHead(value);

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
      GROUPS.has(groupOf(apiVersion)) ||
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

/** For `generateName`. It is drawn from the object itself, so that its place in the files does not matter. */
function nameFor(object: KubeObject, namesakes: Map<string, number>): string {
  const text = JSON.stringify(object);
  const count = (namesakes.get(text) ?? 0) + 1;
  namesakes.set(text, count);
  return generatedName(object.metadata.generateName ?? '', `${text}${count}`);
}
