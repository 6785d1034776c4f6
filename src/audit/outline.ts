import { ClusterProviders } from '../api/cluster-provider.ts';
import { LEFT_BEHIND } from '../api/deletion.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import type { Kind, KubeObject } from '../api/meta.ts';
import { ResourceSets } from '../api/resource-set.ts';
import { PlatformServices, ServiceProviders } from '../api/service-provider.ts';

/** The kinds that may hold credentials inline, and the fields of each spec that hold none and that an audit needs. */
const SHOWN = new Map<Kind, readonly string[]>([
  [ResourceSets, ['clusters', 'target', 'mode', 'enabledByDefault', 'dependsOn', 'prune']],
  [ClusterProviders, ['image', 'class', 'builtIn', 'hosted']],
  [PlatformServices, ['image']],
  [ServiceProviders, ['image']],
]);

export const OUTLINED_KINDS: readonly Kind[] = [...SHOWN.keys()];

/** Other annotations may repeat the whole object, as kubectl's does. */
const SHOWN_ANNOTATIONS = [BERTH_PREFIX, 'openmcp.cloud/'];

type Whole = KubeObject & { spec?: object; status?: { phase?: string; conditions?: { type: string }[] } };

/** What an auditor may know of an object. Most conditions are left out, since they may quote a pod's last words. */
export function outlineOf(kind: Kind, { metadata, spec = {}, status }: Whole): Whole {
  const { name, uid, generation, creationTimestamp, deletionTimestamp, labels } = metadata;
  const annotations = only(metadata.annotations ?? {}, (key) =>
    SHOWN_ANNOTATIONS.some((start) => key.startsWith(start)),
  );
  return {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: { name, uid, generation, creationTimestamp, deletionTimestamp, labels, annotations },
    spec: only({ ...spec }, (field) => SHOWN.get(kind)?.includes(field) ?? false),
    status: status && {
      phase: status.phase,
      conditions: status.conditions?.filter(({ type }) => type === LEFT_BEHIND),
    },
  };
}

function only<T>(entries: Record<string, T>, isShown: (key: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => isShown(key)));
}
