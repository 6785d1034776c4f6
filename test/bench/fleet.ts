import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client } from 'undici';
import { Clusters } from '../../src/api/cluster.ts';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { CLAIM_PREFIX } from '../../src/api/keys.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startLandscape, type TestLandscape } from '../support/landscape.ts';
import { cluster, namespace, needs, provider, purpose, request } from '../support/objects.ts';

const REQUESTS_EACH = 10;

/**
 * A landscape of shared clusters, filled to different levels by ten granted requests each, with Berth not running yet.
 * Berth grants one request. The rest are copies put straight into etcd, which takes seconds where the API takes minutes.
 */
export async function startFleet(size: number): Promise<TestLandscape> {
  const land = await startLandscape();
  const berth = await land.startReplica();
  await land.create(
    ...['berth', 'floor'].map((name) => namespace(name)),
    provider('inert'),
    purpose('workload'),
    cluster('fleet-0', { class: 'inert', purposes: ['workload'], capacity: { cpu: 16, memory: '64Gi' } }),
    request('fleet-0', 'workload', needs({ cpu: '250m', memory: '4Gi' })),
  );
  await land.granted('fleet-0');
  await berth.stop();

  const models = await Promise.all([Clusters, ClusterRequests].map((kind) => land.get(kind, 'fleet-0')));
  const etcd = new Client('http://etcd', { socketPath: join(land.plane.dir, 'etcd-clients:0') });
  for (let i = 1; i < size; i++) await put(etcd, copiesOf(models, i));
  await etcd.close();
  const fieldSelector = `metadata.name=fleet-${size - 1}-${REQUESTS_EACH - 1}`;
  const last = () => land.admin.list(ClusterRequests, { fieldSelector, cached: true });
  await waitUntil('the API server has the fleet', async () => (await last()).items.length > 0);
  return land;
}

/** Dry-runs a request in the namespace of one side. */
export function dryRun(land: TestLandscape, side: string, cpu = '250m') {
  const probe = request(`${side}/probe`, 'workload', needs({ cpu, memory: '1Gi' }));
  return land.admin.create(ClusterRequests, probe, { dryRun: true });
}

function copiesOf([clusterModel, requestModel], index: number) {
  const copy = (model, name: string) => {
    const object = JSON.parse(JSON.stringify(model).replaceAll('fleet-0', `fleet-${index}`));
    return { ...object, metadata: { ...object.metadata, name, uid: randomUUID(), resourceVersion: undefined } };
  };
  const requests = Array.from({ length: REQUESTS_EACH }, (_, i) => copy(requestModel, `fleet-${index}-${i}`));
  for (const { spec } of requests) spec.requirements.resources.cpu = `${100 * (1 + (index % 16))}m`;
  const holder = copy(clusterModel, `fleet-${index}`);
  holder.metadata.finalizers = requests.map(({ metadata }) => CLAIM_PREFIX + metadata.uid);
  return [holder, ...requests];
}

async function put(etcd: Client, objects): Promise<void> {
  const success = objects.map((object) => ({
    requestPut: {
      key: btoa(`/registry/clusters.openmcp.cloud/${object.kind.toLowerCase()}s/default/${object.metadata.name}`),
      value: btoa(JSON.stringify(object)),
    },
  }));
  const { statusCode, body } = await etcd.request({
    method: 'POST',
    path: '/v3/kv/txn',
    body: JSON.stringify({ success }),
  });
  assert.equal(statusCode, 200, await body.text());
}
