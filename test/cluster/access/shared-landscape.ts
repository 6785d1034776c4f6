import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, vi } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { renderKubeconfig } from '../../../src/documents/kubeconfig.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import { requestToken } from '../../../src/kube/tokens.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import { type Replica, startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { cluster, namespace, profile, provider, purpose } from '../../support/objects.ts';
import { PLATFORM, probes, secret, statusOf } from './fixture.ts';

// No cluster here has processes of its own: those of class "outside" have no provider running, and those of the
// classes "existing" and "kind" lead back to the platform's API server.

export let landscape: TestLandscape;
export let replica: Replica;
export let adminKubeconfig: string;
export const { condition, clusterReason, grantOf } = probes(() => landscape);
const clients: KubeClient[] = [];
export const get = (key) => landscape.get(AccessRequests, key);
export const phaseOf = async (key) => (await get(key)).status?.phase;
export const routed = (key) => condition(AccessRequests, key, 'Routed');

/** A service account with the role berth-tenant in a namespace of its own. */
export async function tenantIn(name) {
  await landscape.create(namespace(name));
  await landscape.kubectl(['create', 'serviceaccount', 'dev', '-n', name]);
  await landscape.kubectl([
    'create',
    'rolebinding',
    'dev',
    '-n',
    name,
    '--clusterrole=berth-tenant',
    `--serviceaccount=${name}:dev`,
  ]);
  const { token } = await requestToken(landscape.admin, { namespace: name, name: 'dev' }, 3600);
  const connection = { server: landscape.plane.url, ca: landscape.plane.ca, token };
  await waitUntil(
    'the role is bound',
    async () => (await statusOf(connection, `/api/v1/namespaces/${name}/events`)) === 200,
  );

  const kubeconfig = join(landscape.plane.dir, `${name}.kubeconfig`);
  await writeFile(kubeconfig, renderKubeconfig({ name, ...connection, user: { token } }));
  clients.push(new KubeClient(connection));
  return { client: clients.at(-1), kubeconfig };
}

export function register(name, kubeconfig, spec = {}) {
  const registered = cluster(name, { class: 'existing', clusterConfigs: [{ name }], ...spec });
  return landscape.create(secret(name, { kubeconfig }), registered);
}

export function useLandscape() {
  beforeAll(async () => {
    landscape = await startLandscape();
    replica = await landscape.startReplica({ controllers: ['scheduler', 'accessrequest', 'existing', 'kind'] });
    adminKubeconfig = await readFile(landscape.plane.kubeconfig, 'utf8');
    await landscape.create(
      provider('existing', { builtIn: 'existing' }),
      provider('outside'),
      profile('standard', 'outside'),
      purpose('platform'),
      purpose('mcp', { addPurpose: false, template: { spec: { class: 'outside', tenancy: 'Exclusive' } } }),
      purpose('workload', {
        addPurpose: false,
        template: { metadata: { namespace: 'default' }, spec: { class: 'outside' } },
      }),
      cluster(PLATFORM, { class: 'existing', purposes: ['platform'] }),
    );
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });
  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await landscape?.stop();
  });
}
