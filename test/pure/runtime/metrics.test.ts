import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { AdmissionMetrics } from '../../../src/admission/metrics.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { Landscape } from '../../../src/landscape/landscape.ts';
import { landscapeReadings, MAX_SERIES } from '../../../src/state/metrics.ts';
import { cluster, request } from '../../support/objects.ts';

test('no number of purposes or rules makes more series', async () => {
  const registry = new Registry();
  const metrics = new AdmissionMetrics(registry, new Landscape());
  for (let i = 0; i < 1000; i++) {
    const call = { kind: ClusterRequests, operation: 'CREATE', object: request('r', `made-up-${i}`) };
    metrics.decided(call, 'mutate', { allowed: false, auditAnnotations: { verdict: 'refused', rules: `r${i}=Deny` } });
  }
  const series = async (name) => (await registry.getSingleMetric(name).get()).values;
  expect(await series('berth_placements_total')).toEqual([
    { labels: { purpose: '(unknown)', verdict: 'refused' }, value: 1000 },
  ]);
  const violations = await series('berth_admission_violations_total');
  expect(violations).toHaveLength(201);
  expect(violations).toContainEqual({ labels: { rule: '(other)', action: 'Deny' }, value: 800 });
});

test('nor does any number of clusters, and a follower reports none', () => {
  const landscape = new Landscape();
  for (let i = 0; i <= MAX_SERIES; i++)
    landscape.setCluster(`default/c${i}`, cluster(`c${i}`, { capacity: { cpu: 1, memory: '1Gi' } }));
  const sizes = (leading) =>
    landscapeReadings(landscape, () => leading)
      .filter(({ labelNames }) => labelNames.includes('cluster_name'))
      .map(({ read }) => [...read()].length);
  expect([sizes(true), sizes(false)]).toEqual([Array(3).fill(MAX_SERIES), [0, 0, 0]]);
});
