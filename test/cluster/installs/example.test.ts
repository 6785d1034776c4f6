import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { Secrets } from '../../../src/api/core.ts';
import { FULL_RIGHTS } from '../../../src/api/rights.ts';
import { ServiceProviders } from '../../../src/api/service-provider.ts';
import { Deployments, Pods } from '../../../src/api/workloads.ts';
import { renderKubeconfig } from '../../../src/documents/kubeconfig.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import { requestToken } from '../../../src/kube/tokens.ts';
import { connectionIn } from '../../../src/state/granted-access.ts';
import { startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { objectOf } from '../../support/objects.ts';
import { EXAMPLE, Greetings, readExample } from './example.ts';
import { own, workloadsOf } from './workloads.ts';

let landscape: TestLandscape;
const processes: ChildProcess[] = [];
const clients: KubeClient[] = [];
const { awaited, namesFor } = workloadsOf(() => landscape);

beforeAll(async () => {
  landscape = await startLandscape({ preset: 'production', class: 'local', controllerManager: true });
  await landscape.startReplica({ controllers: ['scheduler', 'deploymentcontroller', 'accessrequest', 'local'] });
});

afterAll(async () => {
  for (const child of processes) child.kill('SIGKILL');
  await Promise.all(clients.map((client) => client.close()));
  await landscape?.stop();
});

/** Does a kubelet's part: runs the example with the arguments and the service account of the component's pod. */
async function runPod(component: string) {
  const namespace = 'berth-system';
  const pods = async () =>
    (await landscape.admin.list(Pods, { namespace, labelSelector: `app.kubernetes.io/component=${component}` })).items;
  await expect.poll(pods).toHaveLength(1);
  const [{ metadata, spec }] = await pods();

  const { token } = await requestToken(landscape.admin, { namespace, name: spec.serviceAccountName }, 3600);
  const kubeconfig = join(landscape.plane.dir, `${component}.kubeconfig`);
  await writeFile(
    kubeconfig,
    renderKubeconfig({ name: component, server: landscape.plane.url, ca: landscape.plane.ca, user: { token } }),
  );
  const child = spawn(process.execPath, ['--import=tsx', join(EXAMPLE, 'main.ts'), ...spec.containers[0].args], {
    env: { ...process.env, KUBECONFIG: kubeconfig, POD_NAMESPACE: namespace },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  processes.push(child);
  return { child, report: (status) => landscape.patch(Pods, own(metadata.name), { status }, 'status') };
}

async function adminOf({ namespace, name }): Promise<KubeClient> {
  const key = own(`test-${clients.length}`);
  await landscape.create(objectOf(AccessRequests, key, { clusterRef: { namespace, name }, token: FULL_RIGHTS }));
  const { status } = await awaited(AccessRequests, key, (request) => request.status?.phase === 'Granted');
  const client = new KubeClient(connectionIn(await landscape.get(Secrets, own(status.secretRef.name))));
  clients.push(client);
  return client;
}

const clustersFor = async (purpose) =>
  (await landscape.admin.list(Clusters)).items.filter(({ spec }) => spec.purposes.includes(purpose));

test("a customer's order runs on a workload cluster that was created for it", { timeout: 240_000 }, async () => {
  expect(await landscape.kubectl(['apply', '-f', join(EXAMPLE, 'provider.yaml')])).toMatchObject({ code: 0 });
  const init = await runPod('init-job');
  expect(await once(init.child, 'exit')).toEqual([0, null]);
  await init.report({ phase: 'Succeeded' });
  const run = await runPod('controller');
  await run.report({ phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
  const { status } = await awaited(ServiceProviders, 'greetings', (provider) => provider.status.phase === 'Ready');
  expect(status.resources).toEqual([{ group: 'example.openmcp.cloud', version: 'v1alpha1', kind: 'Greeting' }]);

  // From here on, only the customer acts.
  const onboarding = await adminOf((await clustersFor('onboarding'))[0].metadata);
  expect(await clustersFor('workload')).toEqual([]);
  const [order] = await readExample('order.yaml');
  await onboarding.create(Greetings, order);
  const ordered = () => onboarding.get(Greetings, order.metadata);
  await expect.poll(ordered).toMatchObject({ status: { phase: 'Deployed' } });

  const [created] = await clustersFor('workload');
  const { cluster, namespace } = (await ordered()).status;
  expect(cluster).toBe(created.metadata.name);
  const server = await (await adminOf(created.metadata)).get(Deployments, { namespace, name: 'greeting' });
  expect(server.spec.template.spec.containers[0].env).toEqual([{ name: 'MESSAGE', value: order.spec.message }]);

  await landscape.remove(AccessRequests, own('test-1'));
  await onboarding.delete(Greetings, order.metadata);
  await expect.poll(ordered).toBeUndefined();
  await expect.poll(() => clustersFor('workload')).toEqual([]);

  run.child.kill();
  await once(run.child, 'exit');
  await landscape.remove(ServiceProviders, 'greetings');
  expect(await namesFor('greetings')).toEqual([]);
  for (const kind of [ClusterRequests, AccessRequests]) {
    await expect
      .poll(() => landscape.admin.list(kind, { labelSelector: 'openmcp.cloud/managed-by=greetings' }))
      .toMatchObject({ items: [] });
  }
});
