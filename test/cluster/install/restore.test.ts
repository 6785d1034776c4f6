import { expect, onTestFinished, test } from 'vitest';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { keyOf } from '../../../src/api/meta.ts';
import { startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { namespace, needs, pin, policy, profile, provider, purpose, request } from '../../support/objects.ts';
import { CLASS, claimsOf, clusterFor, template } from '../../support/placement.ts';

/** In the order of the restore. Between them, the tenants try both orders of requests and Clusters. */
const BACKUP = [
  'namespaces early late workload-clusters',
  'clusterproviders,clusterprofiles,purposes,policies',
  'clusterrequests,clusters -n early',
  'clusters,clusterrequests -n late',
  'clusters,clusterrequests -n workload-clusters',
  'clusters,clusterrequests -n berth-system',
];

/** Each request's cluster, and each Cluster's spec and tenants. Nothing in it is a uid. */
async function ledgerOf(land: TestLandscape) {
  const { items: requests } = await land.admin.list(ClusterRequests);
  const { items: clusters } = await land.admin.list(Clusters);
  const names = new Map(requests.map(({ metadata }) => [metadata.uid, keyOf(metadata)]));
  const tenantsOf = (cluster) => claimsOf(cluster).map((uid) => names.get(uid) ?? 'an orphan');
  return {
    grants: requests.map(({ metadata, status }) => [keyOf(metadata), status?.cluster && keyOf(status.cluster)]),
    clusters: clusters.map((cluster) => [keyOf(cluster.metadata), cluster.spec, tenantsOf(cluster).sort()]),
  };
}

async function inUse(land: TestLandscape) {
  await land.startReplica();
  await land.create(
    provider(CLASS),
    profile('standard', CLASS, ['1.34.0']),
    policy('lenient', { rules: [{ name: 'class-allowed', action: 'Warn' }] }),
    purpose('tight', { ...template({ capacity: { cpu: 2 } }), scope: 'Namespaced' }),
  );
  const requests = [request('berth-system/platform', 'platform')];
  for (const home of ['early', 'late']) {
    await land.create(namespace(home), clusterFor(`${home}/by-hand`, 'tight', { capacity: { cpu: 1 } }));
    requests.push(
      request(`${home}/pinned`, 'tight', { ...pin(`${home}/by-hand`), ...needs({ cpu: 1 }) }),
      ...[1, 2, 3].map((i) => request(`${home}/tight-${i}`, 'tight', needs({ cpu: 1 }))),
      request(`${home}/own`, 'mcp'),
      request(`${home}/shared`, 'workload'),
    );
  }
  await land.create(...requests);
  for (const { metadata } of requests) await land.granted(keyOf(metadata));
}

test('a backup made with kubectl, restored into an empty API server, gives every request its old cluster', async () => {
  const [lost, fresh] = await Promise.all([startLandscape({ preset: 'production', class: CLASS }), startLandscape()]);
  onTestFinished(() => Promise.all([lost.stop(), fresh.stop()]));
  await inUse(lost);
  const before = await ledgerOf(lost);
  expect([before.grants.length, before.clusters.length]).toEqual([13, 10]);

  await fresh.startReplica({ orphanGraceMs: 1000 });
  for (const what of BACKUP) {
    const { stdout: input } = await lost.kubectl(`get ${what} -o yaml`.split(' '));
    const { code, stderr } = await fresh.kubectl(['create', '-f', '-'], { input });
    expect(code, stderr).toBe(0);
  }
  await expect.poll(() => ledgerOf(fresh), { interval: 250 }).toEqual(before);
});
