import { ISOLATION_NAMESPACE, ISOLATION_TAINT } from '../../api/isolation.ts';
import type { PodOutline } from '../../api/nodes.ts';
import { isIsolated, type Owner, type Tenant } from './tenants.ts';

const SYSTEM_NAMESPACES = ['kube-system', ISOLATION_NAMESPACE];

/** As much of a pod as says who made it. */
export interface Owned {
  metadata: { ownerReferences?: { kind: string }[] };
}

/** The node that a pod occupies. One that is terminating still does, and one that has finished does not. */
export function nodeOf({ spec, status }: PodOutline): string | undefined {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed' ? undefined : spec?.nodeName || undefined;
}

/** Whether a pod comes with its node: a DaemonSet's, or a static pod, which the Node owns. */
export function isPerNode({ metadata }: Owned): boolean {
  return metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet' || kind === 'Node') ?? false;
}

/**
 * Whom a pod counts for: nobody if it is a DaemonSet's or the system's. An isolated tenant's pods always count,
 * because a tenant can write any owner reference.
 */
export function countsFor(namespace: string, { owner }: Tenant, perNode: boolean): Owner | undefined {
  return isIsolated(owner) || !(perNode || SYSTEM_NAMESPACES.includes(namespace)) ? owner : undefined;
}

export function toleratesIsolation(
  tolerations: { key?: string; operator?: string; value?: string; effect?: string }[] = [],
): boolean {
  return tolerations.some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === ISOLATION_TAINT.effect) &&
      (operator === 'Exists' ? !key || key === ISOLATION_TAINT.key : key === ISOLATION_TAINT.key && !value),
  );
}
