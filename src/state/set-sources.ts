import { type ConfigMap, ConfigMaps, type Secret, Secrets } from '../api/core.ts';
import { type Kind, keyOf, type NamespacedName } from '../api/meta.ts';
import type { Source } from '../api/resource-set.ts';
import { readDocuments } from '../documents/reader.ts';
import { messageOf } from '../kube/errors.ts';
import type { Manifest } from '../landscape/sets/render.ts';
import type { State } from './state.ts';

export interface SourceRef extends NamespacedName {
  kind: Kind;
  key?: string;
}

export interface SourceContent {
  /** Undefined if the source does not exist. Otherwise it changes when the content does. */
  version?: string;
  manifests: Manifest[];
  problem?: string;
}

/** Each version of a source is parsed once, and all clusters share the result. */
const parsed = new WeakMap<ConfigMap | Secret, Map<string | undefined, SourceContent>>();

export function sourceRef({ configMap, secret }: Source): SourceRef {
  return { kind: secret ? Secrets : ConfigMaps, namespace: '', name: '', ...(secret ?? configMap) };
}

/** The manifests in one of a set's `from` sources. */
export async function readSource(ref: SourceRef, state: Pick<State, 'secrets' | 'configMaps'>): Promise<SourceContent> {
  const holder = await (ref.kind === Secrets ? state.secrets : state.configMaps).get(ref);
  if (!holder) return { manifests: [], problem: `${ref.kind.kind} ${keyOf(ref)} does not exist` };
  const byKey = parsed.get(holder) ?? new Map<string | undefined, SourceContent>();
  const content = byKey.get(ref.key) ?? { version: holder.metadata.resourceVersion, ...parse(holder, ref) };
  parsed.set(holder, byKey.set(ref.key, content));
  return content;
}

function parse(holder: ConfigMap | Secret, ref: SourceRef): SourceContent {
  const name = `${ref.kind.kind} ${keyOf(ref)}`;
  const confidential = ref.kind === Secrets;
  const texts = new Map(confidential ? decoded(holder.data) : plainAndBinary(holder));
  const keys = ref.key === undefined ? [...texts.keys()].sort() : [ref.key];
  const manifests: Manifest[] = [];
  for (const key of keys) {
    const text = texts.get(key);
    if (text === undefined) return { manifests: [], problem: `${name} has no key "${key}"` };
    try {
      for (const { value, locate } of readDocuments(text, `${name}, key ${key}`)) {
        manifests.push({ value, locate, confidential });
      }
    } catch (error) {
      // The parser's reason can quote a tag or an alias, which is how a password may begin.
      const problem = confidential ? messageOf(error).replace(/: .*/s, ': is not valid YAML') : messageOf(error);
      return { manifests: [], problem };
    }
  }
  // More likely a failed pipe than a wish to prune everything.
  return manifests.length > 0 ? { manifests } : { manifests, problem: `${name} holds no objects` };
}

function plainAndBinary({ data, binaryData }: ConfigMap): [string, string][] {
  return [...Object.entries(data ?? {}), ...decoded(binaryData)];
}

function decoded(data: Record<string, string> = {}): [string, string][] {
  return Object.entries(data).map(([key, base64]) => [key, Buffer.from(base64, 'base64').toString()]);
}
