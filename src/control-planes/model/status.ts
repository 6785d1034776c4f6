import type { Cluster, Endpoint } from '../../api/cluster.ts';
import { type Observation, withConditions } from '../../api/conditions.ts';
import { type ControlPlane, ControlPlanes } from '../../api/control-plane.ts';
import { isTerminating } from '../../api/meta.ts';
import type { PlaneConfig } from './children.ts';

export type PlaneStatus = NonNullable<ControlPlane['status']>;

export function met(type: string, reason: string, message: string): Observation {
  return { type, status: 'True', reason, message };
}

export function unmet(type: string, reason: string, message: string): Observation {
  return { type, status: 'False', reason, message };
}

/** How the Cluster is doing. A provider may have written no condition yet, so its phase counts too. */
export function clusterConditions(cluster: Cluster | undefined): Observation[] {
  if (!cluster) return [unmet('ClusterConditionsSynced', 'WaitingForCluster', 'The Cluster does not exist yet.')];
  const { phase, conditions = [] } = cluster.status ?? {};
  const waiting = phase ? `The cluster is ${phase}.` : 'Its provider has not reported on the cluster yet.';
  return [
    ...conditions.map(({ type, status, reason, message }) => ({ type: `Cluster.${type}`, status, reason, message })),
    met('ClusterConditionsSynced', 'Synced', "The Cluster's conditions are mirrored."),
    phase === 'Ready'
      ? met('ClusterReady', 'Ready', 'The cluster is Ready.')
      : unmet('ClusterReady', 'WaitingForCluster', waiting),
  ];
}

export function exposedEndpoints(cluster: Cluster | undefined, config: PlaneConfig): Endpoint[] {
  return config.exposedEndpoints.flatMap(({ name, renameTo }) => {
    const found = cluster?.status?.endpoints?.find((endpoint) => endpoint.name === name);
    return found ? [{ name: renameTo || name, url: found.url }] : [];
  });
}

export interface Findings {
  /** In the order of the flow, so that the first one that is not met is the cause. */
  conditions: Observation[];
  /** The name of each Secret that exists, by key. */
  access: Map<string, string>;
  endpoints: Endpoint[];
}

/** The whole status. Equal findings give an equal status, so no write. */
export function statusOf(plane: ControlPlane, { conditions, access, endpoints }: Findings, now: Date): PlaneStatus {
  const { generation: observedGeneration } = plane.metadata;
  const cause = conditions.find(({ status }) => status !== 'True');
  const ready = cause
    ? unmet('Ready', cause.reason, cause.message)
    : met('Ready', 'Ready', 'The control plane is usable.');
  const observed = [...conditions, ready].map((condition) => ({ ...condition, observedGeneration }));
  const kept = plane.status?.conditions?.filter(({ type }) => observed.some((found) => found.type === type));
  return {
    observedGeneration,
    phase: isTerminating(plane) ? 'Terminating' : cause ? 'Progressing' : 'Ready',
    conditions: withConditions(kept, observed, now),
    ...(access.size > 0 && { access: Object.fromEntries([...access].map(([key, name]) => [key, { name }])) }),
    ...(endpoints.length > 0 && plane.kind === ControlPlanes.kind && { endpoints }),
  };
}
