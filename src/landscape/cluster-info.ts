import type { Cluster } from '../api/cluster.ts';
import { Annotation, CLAIM_PREFIX } from '../api/keys.ts';
import { isTerminating, keyOf } from '../api/meta.ts';
import { parseResources, type Resources } from '../api/quantity.ts';

/** A Cluster, with what the rules need parsed once. */
export interface ClusterInfo {
  key: string;
  object: Cluster;
  /** It exists only in memory, until the binder creates it. */
  planned: boolean;
  purposes: readonly string[];
  exclusive: boolean;
  /** The key of the only request that may ever have it. */
  reservedFor: string | undefined;
  /** Undefined is unlimited. */
  capacity: Resources | undefined;
  /** The uids of the requests bound to it. */
  claims: ReadonlySet<string>;
  ready: boolean;
  terminating: boolean;
}

export function clusterInfo(object: Cluster, planned = false): ClusterInfo {
  const { metadata, spec, status } = object;
  const claims = (metadata.finalizers ?? []).filter((finalizer) => finalizer.startsWith(CLAIM_PREFIX));
  return {
    key: keyOf(metadata),
    object,
    planned,
    purposes: spec.purposes ?? [],
    exclusive: spec.tenancy === 'Exclusive',
    reservedFor: metadata.annotations?.[Annotation.reservedFor],
    capacity: spec.capacity && parseResources(spec.capacity),
    claims: new Set(claims.map((claim) => claim.slice(CLAIM_PREFIX.length))),
    ready: status?.phase === 'Ready',
    terminating: isTerminating(object),
  };
}

/** How a message refers to it. */
export function nameOf(cluster: ClusterInfo): string {
  return `${cluster.planned ? 'the new ' : ''}Cluster ${cluster.key}`;
}
