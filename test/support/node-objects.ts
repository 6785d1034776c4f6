import type { IsolationMode } from '../../src/api/isolation.ts';
import { tenantLabels } from '../../src/isolation/model/tenants.ts';

export function tenantNamespace(name: string, purpose: string, mode: IsolationMode) {
  const labels = tenantLabels(purpose, { namespace: 'team', name }, mode);
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

export function node(name: string, { pods = 30, labels = {}, taints = [] } = {}) {
  const room = { cpu: '64', memory: '256Gi', pods: String(pods) };
  const metadata = { name, labels: { 'kubernetes.io/hostname': name, ...labels } };
  return { apiVersion: 'v1', kind: 'Node', metadata, spec: { taints }, status: { capacity: room, allocatable: room } };
}

/** With no kubelet to confirm a deletion, it has no grace period. */
export function pod(key: string, spec = {}, metadata = {}) {
  const [namespace, name] = key.split('/');
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name, ...metadata },
    spec: { containers: [{ name: 'app', image: 'app' }], terminationGracePeriodSeconds: 0, ...spec },
  };
}
