import type { ClusterRequest, Requirements } from '../api/cluster-request.ts';
import { Annotation } from '../api/keys.ts';
import { isTerminating, keyOf } from '../api/meta.ts';
import { parseResources, type Resources } from '../api/quantity.ts';

/** A ClusterRequest, with what the rules need parsed once. */
export interface RequestInfo {
  key: string;
  /** Empty at admission, where a request has none yet. */
  uid: string;
  namespace: string;
  object: ClusterRequest;
  purpose: string;
  requirements: Requirements;
  resources: Resources;
  /** The key of the cluster that it names. */
  target: string | undefined;
  /** Its author chose the target, so it never moves. */
  pinned: boolean;
  granted: boolean;
  terminating: boolean;
}

export function requestInfo(object: ClusterRequest): RequestInfo {
  const { metadata, spec, status } = object;
  const named = spec.clusterRef && keyOf(spec.clusterRef);
  const granted = status?.cluster && keyOf(status.cluster);
  return {
    key: keyOf(metadata),
    uid: metadata.uid ?? '',
    namespace: metadata.namespace ?? '',
    object,
    purpose: spec.purpose,
    requirements: spec.requirements ?? {},
    resources: parseResources(spec.requirements?.resources),
    target: granted ?? named,
    pinned: named !== undefined && named !== metadata.annotations?.[Annotation.answer],
    granted: granted !== undefined,
    terminating: isTerminating(object),
  };
}

/** Only what counts against a cluster. Whatever else its author put into the object is not kept. */
export function outlineOf({ object: { apiVersion, kind, metadata, spec } }: RequestInfo): RequestInfo {
  const { purpose, tenantNamespace, requirements } = spec;
  return requestInfo({
    apiVersion,
    kind,
    metadata: { namespace: metadata.namespace, name: metadata.name },
    spec: { purpose, tenantNamespace, requirements: { resources: requirements?.resources } },
  });
}

export function oldestFirst(a: RequestInfo, b: RequestInfo): number {
  const [first = '', second = ''] = [a.object.metadata.creationTimestamp, b.object.metadata.creationTimestamp];
  if (first !== second) return first < second ? -1 : 1;
  return a.key < b.key ? -1 : 1;
}
