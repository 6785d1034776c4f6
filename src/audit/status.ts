import { classOfProvider } from '../api/cluster-provider.ts';
import { findCondition } from '../api/conditions.ts';
import { formatQuantity, type Resources } from '../api/quantity.ts';
import type { ClusterInfo } from '../landscape/cluster-info.ts';
import type { Landscape } from '../landscape/landscape.ts';
import { versionOf } from '../landscape/placement/filters.ts';
import { oldestFirst, type RequestInfo } from '../landscape/request-info.ts';

/** What `berth status -o json` prints. Fields may be added, never removed. */
export interface Status {
  purposes: {
    name: string;
    class?: string;
    tenancy?: string;
    clusters: number;
    maxClusters: number;
    requests: number;
  }[];
  providers: { name: string; class: string; builtIn?: string; image?: string; phase?: string; clusters: number }[];
  clusters: ClusterStatus[];
  waiting: { namespace: string; name: string; purpose: string; reason: string; message: string }[];
}

export interface ClusterStatus {
  namespace: string;
  name: string;
  class?: string;
  purposes: readonly string[];
  tenancy: string;
  phase?: string;
  /** Why it is not Ready. */
  message?: string;
  version?: string;
  unschedulable: boolean;
  requests: number;
  used: Record<string, string>;
  /** Absent is unlimited. */
  capacity?: Record<string, string>;
}

export function statusOf(landscape: Landscape): Status {
  const clusters = inOrder(landscape.clusters).map((cluster) => clusterStatus(cluster, landscape));
  const requests = [...landscape.requests.values()];
  return {
    purposes: inOrder(landscape.purposes).map(({ metadata: { name }, spec }) => ({
      name,
      class: spec.template && landscape.classOf(spec.template.spec),
      tenancy: spec.template?.spec.tenancy,
      clusters: clusters.filter((cluster) => cluster.purposes.includes(name)).length,
      maxClusters: spec.maxClusters,
      requests: requests.filter((request) => request.purpose === name).length,
    })),
    providers: inOrder(landscape.providers).map((provider) => ({
      name: provider.metadata.name,
      class: classOfProvider(provider),
      builtIn: provider.spec.builtIn,
      image: provider.spec.image,
      phase: provider.status?.phase,
      clusters: clusters.filter((cluster) => cluster.class === classOfProvider(provider)).length,
    })),
    clusters,
    waiting: requests
      .filter(isWaiting)
      .sort(oldestFirst)
      .map(({ namespace, object, purpose }) => {
        const { reason = 'NotBound', message = 'Berth has not looked at it yet. Is "berth run" running?' } =
          findCondition(object.status?.conditions, 'Granted') ?? {};
        return { namespace, name: object.metadata.name, purpose, reason, message };
      }),
  };
}

function isWaiting({ granted, terminating, object }: RequestInfo): boolean {
  return !terminating && (!granted || findCondition(object.status?.conditions, 'Granted')?.status === 'False');
}

function clusterStatus(cluster: ClusterInfo, landscape: Landscape): ClusterStatus {
  const { metadata, spec, status } = cluster.object;
  const usage = landscape.usageOf(cluster.key).without(undefined, ['pin']);
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    class: landscape.classOf(spec),
    purposes: cluster.purposes,
    tenancy: spec.tenancy,
    phase: cluster.terminating ? 'Terminating' : status?.phase,
    message: cluster.ready ? undefined : status?.conditions?.find((condition) => condition.status !== 'True')?.message,
    version: versionOf(cluster, landscape),
    unschedulable: spec.unschedulable ?? false,
    requests: usage.size,
    used: spelt(usage.resources),
    capacity: cluster.capacity && spelt(cluster.capacity),
  };
}

function spelt(resources: Resources): Record<string, string> {
  return Object.fromEntries([...resources].map(([name, amount]) => [name, formatQuantity(amount)]));
}

function inOrder<T>(byKey: ReadonlyMap<string, T>): T[] {
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, value]) => value);
}
