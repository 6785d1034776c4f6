import { AccessRequests } from '../api/access-request.ts';
import { Namespaces } from '../api/core.ts';
import { TenantLabel } from '../api/isolation.ts';
import type { Kind, KubeObject } from '../api/meta.ts';
import { Nodes, type PodOutline } from '../api/nodes.ts';
import { ResourceSets } from '../api/resource-set.ts';
import { type ResourceSync, ResourceSyncs } from '../api/resource-sync.ts';
import { PlatformServices, ServiceProviders } from '../api/service-provider.ts';
import { Pods } from '../api/workloads.ts';
import type { Population } from '../isolation/model/occupancy.ts';
import type { KubeClient } from '../kube/client.ts';
import { ignoring } from '../kube/errors.ts';
import { INDEXED_KINDS, index } from '../landscape/indexing.ts';
import { Landscape } from '../landscape/landscape.ts';
import { slim } from '../runtime/store.ts';
import { explainMissingKinds } from '../state/not-installed.ts';
import { findOutlines, outlinesIn } from './published-outlines.ts';

/** The kinds that an audit reads. */
export const AUDITED_KINDS: readonly Kind[] = [
  ...INDEXED_KINDS,
  PlatformServices,
  ServiceProviders,
  AccessRequests,
  ResourceSets,
  ResourceSyncs,
];

/** What `berth status` shows. */
export interface Snapshot {
  landscape: Landscape;
  syncs?: ResourceSync[];
}

export async function readSnapshot(client: KubeClient): Promise<Snapshot> {
  const [landscape, syncs] = await Promise.all([
    readLandscape(client),
    client.list(ResourceSyncs).catch(ignoreUnreadable),
  ]);
  return { landscape, syncs: syncs?.items };
}

/** Whoever may not read the inventories still gets the rest. */
export const ignoreUnreadable = ignoring(403, 404);

/** The landscape as it is now, from lists alone. It needs read rights, and no running Berth. */
export async function readLandscape(client: KubeClient): Promise<Landscape> {
  const landscape = new Landscape();
  landscape.now = Date.now();
  for (const object of await readObjects(client, INDEXED_KINDS)) index(landscape, object);
  return landscape;
}

/** Sets and providers come in outline for whoever may not read them whole. */
export async function readObjects(client: KubeClient, kinds: readonly Kind[]): Promise<KubeObject[]> {
  const read = (kind: Kind): Promise<KubeObject[]> =>
    client.list(kind, { transform: slim }).then(
      ({ items }) => items,
      async (error: unknown) => outlinesIn(await findOutlines(client, kind, error), kind),
    );
  return (await Promise.all(kinds.map(read)).catch(explainMissingKinds)).flat();
}

export function readTenantNamespaces(client: KubeClient): Promise<KubeObject[]> {
  return client.list(Namespaces, { labelSelector: TenantLabel.isolation }).then(({ items }) => items);
}

/** Who is on which node, in any cluster: this needs none of Berth's kinds. */
export async function readPopulation(client: KubeClient, namespaces: KubeObject[]): Promise<Population> {
  const [nodes, pods] = await Promise.all([
    client.list(Nodes, { transform: slim }),
    client.list<PodOutline>(Pods, { fieldSelector: 'spec.nodeName!=', transform: outline }),
  ]);
  return { namespaces, nodes: nodes.items, pods: pods.items };
}

function outline({ apiVersion, kind, metadata, spec, status }: PodOutline): PodOutline {
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, ownerReferences: metadata.ownerReferences },
    spec: { nodeName: spec?.nodeName, tolerations: spec?.tolerations },
    status: { phase: status?.phase },
  };
}
