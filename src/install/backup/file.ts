import { z } from 'zod';
import { timestamp } from '../../api/conditions.ts';
import { freeObject, namespaceName } from '../../api/definition.ts';
import { BERTH_PREFIX } from '../../api/keys.ts';
import { isA, type KubeObject, nameOf } from '../../api/meta.ts';
import { FILE_LIMITS, type Limits, Meter } from '../../documents/limits.ts';
import { type Document, readDocuments } from '../../documents/reader.ts';
import { toYaml } from '../../documents/writer.ts';
import { BACKUP_KINDS, type Backup, CORE_KINDS } from './kinds.ts';

/** The last document of a backup. YAML that was cut short is mostly still YAML, so only this shows that it is whole. */
const END = { apiVersion: `${BERTH_PREFIX}v1alpha1`, kind: 'Backup' };
const end = z.object({ kind: z.literal(END.kind), metadata: z.object({ namespace: namespaceName }) });

export const BACKUP_LIMITS: Limits = {
  ...FILE_LIMITS,
  bytes: 400 * 1024 * 1024,
  advice: "Back up a landscape of this size with the platform cluster's etcd",
};

const texts = z.record(z.string(), z.string()).optional();
const object = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({
    name: z.string().min(1),
    namespace: z.string().optional(),
    uid: z.string().optional(),
    creationTimestamp: z.iso.datetime({ offset: true }).optional(),
    labels: texts,
    annotations: texts,
    finalizers: z.array(z.string()).optional(),
  }),
  spec: freeObject.optional(),
  status: freeObject.optional(),
  data: texts,
});

export function writeBackup({ namespace, objects }: Backup, now: Date): string {
  const last = { ...END, metadata: { name: 'end', namespace, creationTimestamp: timestamp(now) } };
  const text = `# For "berth restore -f". It holds Secrets.\n${[...objects, last].map(toYaml).join('---\n')}`;
  // What cannot be read again must fail today, and not on the day that it is needed.
  readBackup(text, 'the backup');
  return text;
}

/** Its errors name a line, and never quote a value. */
export function readBackup(content: string | Uint8Array, source: string): Backup {
  const documents = readDocuments(content, source, { confidential: true, meter: new Meter(BACKUP_LIMITS) });
  const last = end.safeParse(documents.pop()?.value).data;
  if (!last) {
    throw new Error(`${source}: is cut short, or is not from "berth backup": its last document is not of kind Backup.`);
  }
  const objects = new Map<string, KubeObject>();
  for (const document of documents) {
    const found = objectIn(document);
    if (objects.has(nameOf(found))) throw new Error(`${document.locate([])}: ${nameOf(found)} is there twice.`);
    objects.set(nameOf(found), found);
  }
  return { namespace: last.metadata.namespace, objects: [...objects.values()] };
}

function objectIn({ value, locate }: Document): KubeObject {
  const refuse = (path: PropertyKey[], problem: string): Error =>
    new Error(`${locate(path)}: ${path.map(String).join('.') || 'the document'}: ${problem}.`);
  const { data, error } = object.safeParse(value);
  if (!data) throw refuse(error.issues[0]?.path ?? [], error.issues[0]?.message ?? 'is no object');
  const kind = BACKUP_KINDS.find((candidate) => isA(candidate, data));
  if (!kind) throw refuse(['kind'], 'is none that a backup holds, in this apiVersion');
  if (kind.namespaced !== Boolean(data.metadata.namespace)) {
    throw refuse(['metadata', 'namespace'], kind.namespaced ? 'is missing' : `has no place in a ${kind.kind}`);
  }
  if (!data.spec && !CORE_KINDS.includes(kind)) throw refuse(['spec'], 'is missing');
  return data;
}
