import { type ConfigMap, ConfigMaps, type Secret, Secrets } from '../api/core.ts';
import { type Kind, keyOf, type NamespacedName } from '../api/meta.ts';
import type { Source } from '../api/resource-set.ts';
import { readDocuments } from '../documents/reader.ts';
import { messageOf } from '../kube/errors.ts';
import type { Manifest } from '../landscape/sets/render.ts';
import type { State } from './state.ts';
import { filesInConfigMap, filesInSecret } from './stored-files.ts';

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
  const files = confidential ? filesInSecret(holder) : filesInConfigMap(holder);
  const keys = ref.key === undefined ? files.keys() : [ref.key];
  const manifests: Manifest[] = [];
  for (const key of keys) {
    const file = files.get(key);
    if (file === undefined) return { manifests: [], problem: `${name} has no key "${key}"` };
    try {
      for (const { value, locate } of readDocuments(file, `${name}, key ${key}`, { confidential })) {
        manifests.push({ value, locate, confidential });
      }
    } catch (error) {
      return { manifests: [], problem: messageOf(error) };
    }
  }
  // More likely a failed pipe than a wish to prune everything.
  return manifests.length > 0 ? { manifests } : { manifests, problem: `${name} holds no objects` };
}
