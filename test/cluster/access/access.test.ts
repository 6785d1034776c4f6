import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { AccessRequests, OWN_CLUSTER_ONLY } from '../../../src/api/access-request.ts';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { Secrets, secretData } from '../../../src/api/core.ts';
import { Annotation, Label } from '../../../src/api/keys.ts';
import { DEFAULT_CONFIG } from '../../../src/api/operator-config.ts';
import { renderKubeconfig } from '../../../src/documents/kubeconfig.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import { Events } from '../../../src/kube/events.ts';
import { parseInlineKubeconfig } from '../../../src/kube/inline-kubeconfig.ts';
import { requestToken } from '../../../src/kube/tokens.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import { REVOKE_DEADLINE_MS } from '../../../src/providers/access/grants.ts';
import { markOf, RBAC_KINDS } from '../../../src/providers/access/rbac.ts';
import { ADOPT, kindNameOf } from '../../../src/providers/kind.ts';
import { berth } from '../../support/berth.ts';
import { type Replica, startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { cluster, namespace, pin, profile, provider, purpose, request } from '../../support/objects.ts';
import { access, onCluster, PLATFORM, probes, rule, secret, statusOf, viaRequest } from './fixture.ts';

// No cluster here has processes of its own: those of class "outside" have no provider running, and those of the
// classes "existing" and "kind" lead back to the platform's API server.

let landscape: TestLandscape;
let replica: Replica;
let adminKubeconfig: string;
const { condition, clusterReason, grantOf } = probes(() => landscape);
const clients: KubeClient[] = [];
const get = (key) => landscape.get(AccessRequests, key);
const phaseOf = async (key) => (await get(key)).status?.phase;
const routed = (key) => condition(AccessRequests, key, 'Routed');

/** A service account with the role berth-tenant in a namespace of its own. */
async function tenantIn(name) {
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

function register(name, kubeconfig, spec = {}) {
  const registered = cluster(name, { class: 'existing', clusterConfigs: [{ name }], ...spec });
  return landscape.create(secret(name, { kubeconfig }), registered);
}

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

describe('the handshake with an outside provider', () => {
  const grant = async (key) => {
    const status = { phase: 'Granted', observedGeneration: (await get(key)).metadata.generation };
    await landscape.patch(AccessRequests, key, { status }, 'status');
  };

  test('a request that comes before its target waits with no phase, and is then routed', async () => {
    const labels = { [Label.provider]: 'existing', [Label.profile]: 'existing' };
    await landscape.create(
      access('early', viaRequest('default/late'), { labels, finalizers: ['example.com/provider'] }),
    );
    await expect.poll(() => routed('early')).toMatchObject({ status: 'False', reason: 'RequestMissing' });
    expect(await phaseOf('early')).toBeUndefined();

    await landscape.create(request('late', 'mcp'));
    await expect.poll(() => phaseOf('early')).toBe('Pending');
    expect(await get('early')).toMatchObject({
      metadata: { labels: { [Label.provider]: 'outside', [Label.profile]: 'standard' } },
      spec: onCluster(await landscape.granted('late')),
    });
  });

  test('it is handed back after a change, and after its deletion', async () => {
    await grant('early');
    await landscape.patch(AccessRequests, 'early', { spec: { ttl: '1000h' } });
    await expect.poll(() => phaseOf('early')).toBe('Pending');
    await grant('early');
    await landscape.admin.delete(AccessRequests, { namespace: 'default', name: 'early' });
    await expect.poll(() => phaseOf('early')).toBe('Pending');
    await landscape.patch(AccessRequests, 'early', { metadata: { finalizers: null } });
    expect(await get('early')).toBeUndefined();
  });

  test('paused and unselected requests are left alone until that ends', async () => {
    const selector = { matchExpressions: [{ key: 'elsewhere', operator: 'DoesNotExist' }] };
    replica.state.config.set({ ...DEFAULT_CONFIG, accessRequest: { selector } });
    await landscape.create(
      access('paused', viaRequest('default/late'), { annotations: { [Annotation.operation]: 'ignore' } }),
      access('unselected', viaRequest('default/late'), { labels: { elsewhere: 'yes' } }),
      access('plain', viaRequest('default/late')),
    );
    await expect.poll(() => phaseOf('plain')).toBe('Pending');
    expect([(await get('paused')).status, (await get('unselected')).status]).toEqual([undefined, undefined]);

    replica.state.config.set(DEFAULT_CONFIG);
    await landscape.patch(AccessRequests, 'paused', {
      metadata: { annotations: { [Annotation.operation]: 'reconcile' } },
    });
    for (const key of ['paused', 'unselected']) await expect.poll(() => phaseOf(key)).toBe('Pending');
    expect((await get('paused')).metadata.annotations).toBeUndefined();
  });

  test('a request is deleted when its ttl ends', async () => {
    await landscape.create(access('brief', { ...viaRequest('default/late'), ttl: '1.5s' }));
    await expect.poll(() => get('brief')).toBeUndefined();
  });

  test.each([
    [{ ttl: '2d' }, 'spec.ttl: must be a time such as 90s'],
    [{ token: { roleRefs: [{ kind: 'Role', name: 'reader' }] } }, 'a Role needs its namespace'],
  ])('%j is refused', async (spec, message) => {
    await expect(landscape.create(access('bad', { ...onCluster(PLATFORM), ...spec }))).rejects.toThrow(message);
  });
});

describe('a tenant', () => {
  let tenant: Awaited<ReturnType<typeof tenantIn>>;
  let theirs: string;
  let shared: string;
  const file = (name, spec, metadata?) => tenant.client.create(AccessRequests, access(`a/${name}`, spec, metadata));
  const change = (name, patch) => tenant.client.patch(AccessRequests, { namespace: 'a', name }, patch);
  const ask = (...args) => tenant.client.create(ClusterRequests, request(...args));

  beforeAll(async () => {
    tenant = await tenantIn('a');
    await landscape.create(namespace('b'), request('b/theirs', 'mcp'));
    await ask('a/shared', 'workload');
    [theirs, shared] = [await landscape.granted('b/theirs'), await landscape.granted('a/shared')];
  });

  test('gets its own Exclusive cluster, from one file with the request', async () => {
    const input = [request('a/own', 'mcp'), access('a/own', viaRequest('a/own'))]
      .map((o) => JSON.stringify(o))
      .join('\n');
    for (const verb of ['apply', 'apply', 'replace']) {
      expect(await landscape.kubectl([verb, '-f', '-'], { input, kubeconfig: tenant.kubeconfig })).toMatchObject({
        code: 0,
      });
      await expect.poll(() => phaseOf('a/own')).toBe('Pending');
      expect((await get('a/own')).metadata.annotations).toHaveProperty([OWN_CLUSTER_ONLY]);
    }
  });

  test.each([
    ['the platform cluster', () => onCluster(PLATFORM)],
    ['a shared cluster', () => onCluster(shared)],
    ['a shared cluster, through its own request', () => viaRequest('a/shared')],
    ["another tenant's cluster", () => onCluster(theirs)],
    ["another tenant's request", () => viaRequest('b/theirs')],
    ['another cluster beside its own request', () => ({ ...viaRequest('a/own'), ...onCluster(PLATFORM) })],
    ['a request that does not exist yet', () => viaRequest('a/later')],
  ])('is refused %s', async (_what, spec) => {
    await expect(file('no', spec())).rejects.toThrow('access-allowed: system:serviceaccount:a:dev may not');
  });

  test("is refused through a request that waits on a pin to someone else's cluster", async () => {
    await ask('a/pinned', 'mcp', pin('b/future'));
    await expect(file('no', viaRequest('a/pinned'))).rejects.toThrow('access-allowed');
  });

  test('gains nothing by recreating its request on a shared cluster', async () => {
    await ask('a/swapped', 'mcp');
    await file('swapped', viaRequest('a/swapped'), { annotations: { [Annotation.operation]: 'ignore' } });
    await landscape.remove(ClusterRequests, 'a/swapped');
    await ask('a/swapped', 'workload');
    await change('swapped', { metadata: { annotations: null } });
    await expect.poll(() => phaseOf('a/swapped')).toBe('Denied');
    expect((await get('a/swapped')).spec.clusterRef).toBeUndefined();
    await expect(change('swapped', { spec: onCluster(shared) })).rejects.toThrow('access-allowed');
  });

  test('cannot redirect its request, nor write its status', async () => {
    await expect(change('own', { spec: onCluster(PLATFORM) })).rejects.toThrow(/access-allowed|immutable/);
    const status = tenant.client.patch(
      AccessRequests,
      { namespace: 'a', name: 'own' },
      { status: {} },
      { subresource: 'status' },
    );
    await expect(status).rejects.toMatchObject({ status: 403 });

    await change('own', { metadata: { labels: { [Label.provider]: 'existing' } } }).catch(() => {});
    await expect.poll(async () => (await get('a/own')).metadata.labels[Label.provider]).toBe('outside');
    expect(await landscape.get(Secrets, 'a/own.kubeconfig')).toBeUndefined();
  });

  test('may label what an administrator filed for it, but not widen, prolong or pause it', async () => {
    await landscape.create(access('a/lent', { ...onCluster(shared), ttl: '1h', token: {} }));
    await change('lent', { metadata: { labels: { team: 'a' }, finalizers: ['clusters.openmcp.cloud/clusteraccess'] } });
    for (const patch of [
      { spec: { token: { permissions: [{ rules: [rule('secrets', '*')] }] } } },
      { spec: { ttl: null } },
      { metadata: { annotations: { [Annotation.operation]: 'ignore' } } },
    ]) {
      await expect(change('lent', patch)).rejects.toThrow('access-allowed');
    }
  });

  test('with the verb "access" on one Cluster, reaches that one', async () => {
    const rules = [
      {
        apiGroups: ['clusters.openmcp.cloud'],
        resources: ['clusters'],
        resourceNames: [shared.split('/')[1]],
        verbs: ['access'],
      },
    ];
    await landscape.admin.create(RBAC_KINDS.Role, { metadata: { namespace: 'default', name: 'reach' }, rules });
    await landscape.kubectl(['create', 'rolebinding', 'reach', '--role=reach', '--serviceaccount=a:dev']);
    await expect.poll(() => file('allowed', viaRequest('a/shared'))).toMatchObject({ spec: onCluster(shared) });
    await expect.poll(() => phaseOf('a/allowed')).toBe('Pending');
    await expect(file('no', onCluster(theirs))).rejects.toThrow('access-allowed');
  });

  test('prints a kubeconfig for its own request only', async () => {
    await landscape.create(purpose('lab'));
    await register('lab', adminKubeconfig, { tenancy: 'Exclusive', purposes: ['lab'] });
    await ask('a/lab', 'lab', pin('lab'));
    await landscape.granted('a/lab');
    const run = (...args) => berth(['kubeconfig', '--kubeconfig', tenant.kubeconfig, ...args]);
    const [own, other] = await Promise.all([
      run('--request', 'a/lab', '--ttl', '30m'),
      run('--request', 'a/swapped-out'),
    ]);
    expect(own).toMatchObject({ code: 0, stderr: expect.stringContaining('The access ends after 30m') });
    const connection = parseInlineKubeconfig(own.stdout, 'stdout');
    await expect.poll(() => statusOf(connection, '/api/v1/nodes')).toBe(200);
    expect(other).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('access-allowed') });

    // What was admitted for an Exclusive cluster does not outlast that.
    await landscape.patch(Clusters, 'lab', { spec: { tenancy: 'Shared' } });
    await expect.poll(() => statusOf(connection, '/api/v1/nodes')).toBeOneOf([401, 403]);
  });
});

describe('the platform cluster', () => {
  test('is Ready, with its endpoint and version', async () => {
    await expect.poll(() => clusterReason(PLATFORM)).toBe('Reachable');
    const { metadata, status } = await landscape.get(Clusters, PLATFORM);
    expect(status).toMatchObject({
      phase: 'Ready',
      endpoints: [{ url: landscape.plane.url }, { url: landscape.plane.url }],
    });
    expect(metadata.labels[Label.kubernetesVersion]).toMatch(/^1\.\d+\.\d+$/);
  });

  test('grants a request with the longest legal name, for no longer than its ttl', async () => {
    const name = `${'long.'.repeat(50)}end`;
    await landscape.create(
      access(name, {
        ...onCluster(PLATFORM),
        ttl: '20m',
        token: { permissions: [{ rules: [rule('nodes', 'list')] }] },
      }),
    );
    const grant = await grantOf(name);
    await expect.poll(() => statusOf(grant.connection(), '/api/v1/nodes')).toBe(200);
    expect(await statusOf(grant.connection(), '/api/v1/secrets')).toBe(403);
    expect(Number(grant.text('expirationTimestamp')) - Number(grant.text('creationTimestamp'))).toBeLessThan(1300);
  });

  test('a role of the same name is neither changed, bound nor deleted', async () => {
    const role = () => landscape.get(RBAC_KINDS.ClusterRole, 'cluster-admin');
    const before = await role();
    const token = { permissions: [{ name: 'cluster-admin', rules: [rule('nodes', 'list')] }] };
    const stored = await landscape.create(access('clash', { ...onCluster(PLATFORM), token }));
    await expect.poll(() => condition(AccessRequests, 'clash')).toMatchObject({ reason: 'NameTaken' });
    const { items } = await landscape.admin.list(RBAC_KINDS.ClusterRoleBinding);
    expect(JSON.stringify(items)).not.toContain(markOf(stored));
    await landscape.remove(AccessRequests, 'clash');
    expect(await role()).toEqual(before);
  });

  test('a Secret of the same name is neither changed nor deleted', async () => {
    const before = await landscape.create(secret('taken.kubeconfig', { mine: 'yes' }));
    await landscape.create(access('taken', onCluster(PLATFORM)));
    await expect.poll(() => condition(AccessRequests, 'taken')).toMatchObject({ reason: 'SecretTaken' });
    await landscape.remove(AccessRequests, 'taken');
    expect(await landscape.get(Secrets, 'taken.kubeconfig')).toEqual(before);
  });

  test('berth kubeconfig names a Cluster that does not exist, and leaves no request', async () => {
    const result = await berth(['kubeconfig', '--kubeconfig', landscape.plane.kubeconfig, 'berth-system/platfrom']);
    expect(result).toEqual({ code: 1, stdout: '', stderr: 'error: Cluster berth-system/platfrom does not exist.\n' });
    expect((await landscape.admin.list(AccessRequests, { namespace: 'berth-system' })).items).toEqual([]);
  });
});

describe('an existing cluster', () => {
  const edited = (edit) => {
    const config = parse(adminKubeconfig);
    edit({ user: config.users[0].user, cluster: config.clusters[0].cluster });
    return stringify(config);
  };

  test('whose kubeconfig has exec is refused with nothing run, and is Ready once the Secret is mended', async () => {
    const trace = join(landscape.plane.dir, 'ran');
    await register(
      'mended',
      edited(({ user }) => Object.assign(user, { exec: { command: 'touch', args: [trace] } })),
    );
    await expect
      .poll(() => condition(Clusters, 'mended'))
      .toMatchObject({
        reason: 'NoCredentials',
        message: expect.stringContaining('users[0].user.exec: is not allowed'),
      });
    expect(existsSync(trace)).toBe(false);
    await landscape.patch(Secrets, 'mended', { data: secretData({ kubeconfig: adminKubeconfig }) });
    await expect.poll(() => clusterReason('mended')).toBe('Reachable');
    expect((await landscape.get(Clusters, 'mended')).metadata.finalizers).toBeUndefined();
  });

  test('whose credentials are refused is not Ready', async () => {
    const { url: server, ca } = landscape.plane;
    await register('expired', renderKubeconfig({ name: 'expired', server, ca, user: { token: 'expired' } }));
    await expect.poll(() => clusterReason('expired')).toBe('CredentialsRefused');
  });

  test('that never answers delays no other', async () => {
    const sockets = [];
    const silent = createServer((socket) => sockets.push(socket.on('error', () => {}).resume()));
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const kubeconfig = edited(({ cluster }) =>
      Object.assign(cluster, { server: `https://127.0.0.1:${silent.address().port}` }),
    );
    const names = Array.from({ length: 20 }, (_, index) => `silent-${index}`);
    const waiting = (name, secretName) => cluster(name, { class: 'existing', clusterConfigs: [{ name: secretName }] });
    await landscape.create(...names.map((name) => waiting(name, 'silent')), waiting('awake', 'awake'));
    await landscape.create(access('awake', onCluster('default/awake')));
    await expect.poll(() => condition(AccessRequests, 'awake')).toMatchObject({ reason: 'ClusterNotReady' });

    await landscape.create(secret('silent', { kubeconfig }), secret('awake', { kubeconfig: adminKubeconfig }));
    await grantOf('awake');
    // Every check of the others has begun, with two calls each, and none has ended.
    expect(sockets.filter((socket) => !socket.readableEnded && !socket.destroyed)).toHaveLength(2 * names.length);

    silent.close();
    for (const socket of sockets) socket.destroy();
    await expect.poll(() => clusterReason('silent-0')).toBe('Unreachable');
    await Promise.all(names.map((name) => landscape.remove(Clusters, name)));
  });

  test('that is out of reach holds up a deletion until the deadline, and then names what is left', async () => {
    await landscape.remove(Secrets, 'awake');
    await landscape.admin.delete(AccessRequests, { namespace: 'default', name: 'awake' });
    await expect.poll(() => condition(AccessRequests, 'awake')).toMatchObject({ status: 'False', reason: 'Failed' });

    const mark = markOf(await get('awake'));
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + REVOKE_DEADLINE_MS, shouldAdvanceTime: true });
    await expect.poll(() => get('awake')).toBeUndefined();
    const leftBehind = async () =>
      (await landscape.admin.list(Events, { fieldSelector: 'reason=AccessLeftBehind' })).items;
    await expect.poll(leftBehind).toMatchObject([{ message: expect.stringContaining(mark) }]);
    expect(await landscape.get(Secrets, 'awake.kubeconfig')).toBeUndefined();
  });
});

describe('a kind cluster', () => {
  let dir: string;
  const calls = async () => (await readFile(join(dir, 'calls'), 'utf8')).trim().split('\n');

  /** Stands in for the program, which needs a container engine. Each of its clusters is a file. */
  async function installKind(prelude = '') {
    const script = `#!/bin/sh
cd "$(dirname "$0")" && echo "$*" >> calls
${prelude}
case "$1 $2" in
  'get clusters') ls clusters ;;
  'get kubeconfig') cat '${landscape.plane.kubeconfig}' ;;
  'create cluster') cat > "clusters/\${3#--name=}" ;;
  'delete cluster') rm -f "clusters/\${3#--name=}" ;;
esac`;
    await writeFile(join(dir, 'kind'), script, { mode: 0o755 });
    vi.stubEnv('PATH', `${dir}${delimiter}${process.env.PATH}`);
  }

  beforeAll(async () => {
    dir = join(landscape.plane.dir, 'kind');
    await mkdir(join(dir, 'clusters'), { recursive: true });
    await landscape.create(provider('kind', { builtIn: 'kind' }));
  });

  test('is created from its spec, grants access, and is deleted with its Cluster', async () => {
    await installKind();
    const spec = { class: 'kind', kubernetes: { version: '1.34' }, networking: { serviceCIDR: '10.9.0.0/16' } };
    const name = kindNameOf(await landscape.create(cluster('made', spec)));
    await landscape.create(access('made', onCluster('default/made')));
    await grantOf('made');
    expect(await calls()).toContainEqual(
      expect.stringMatching(/^create cluster .* --config=- --image=kindest\/node:v1\.34\.0$/),
    );
    const config = JSON.parse(await readFile(join(dir, 'clusters', name), 'utf8'));
    expect(config.networking).toEqual({ serviceSubnet: '10.9.0.0/16' });
    await landscape.remove(Clusters, 'made');
    expect(existsSync(join(dir, 'clusters', name))).toBe(false);
  });

  test('is adopted by name, and never created for a name that is not there', async () => {
    await installKind();
    await writeFile(join(dir, 'clusters', 'mine'), '');
    await landscape.create(cluster('adopted', { class: 'kind' }, { annotations: { [ADOPT]: 'mien' } }));
    await expect.poll(() => clusterReason('adopted')).toBe('NotFound');
    await landscape.patch(Clusters, 'adopted', { metadata: { annotations: { [ADOPT]: 'mine' } } });
    await expect.poll(() => clusterReason('adopted')).toBe('Reachable');
    expect((await calls()).filter((call) => /^create .*--name=mi/.test(call))).toEqual([]);
    await landscape.remove(Clusters, 'adopted');
  });

  test("shows the program's failure, and can still be deleted", async () => {
    await installKind(`printf 'ERROR: failed\\n\\nCommand Output: no engine\\n' >&2; exit 1`);
    await landscape.create(cluster('failing', { class: 'kind' }));
    await expect
      .poll(() => condition(Clusters, 'failing'))
      .toMatchObject({ message: 'kind get clusters failed: no engine' });
    await landscape.remove(Clusters, 'failing');
  });
});

test('looking at a granted request again writes nothing but the removal of the annotation', async () => {
  const permissions = [
    { namespace: 'default', rules: [{ ...rule('pods', 'list'), resourceNames: [] }] },
    { rules: [] },
  ];
  await landscape.create(access('steady', { ...onCluster(PLATFORM), token: { permissions } }));
  await grantOf('steady');
  /** The API server's own count, which includes writes that change nothing. */
  const writes = async () => {
    const metrics = await landscape.admin.request('GET', '/metrics', { accept: 'text/plain' });
    const ours = /resource="(\w*role\w*|serviceaccounts|secrets|accessrequests)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/;
    const lines = metrics.split('\n').filter((line) => line.startsWith('apiserver_request_total') && ours.test(line));
    return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  };
  const lists = vi.spyOn(KubeClient.prototype, 'list');
  const before = await writes();
  await landscape.patch(AccessRequests, 'steady', {
    metadata: { annotations: { [Annotation.operation]: 'reconcile' } },
  });
  await expect
    .poll(() => lists.mock.settledResults.filter(({ type }) => type === 'fulfilled').length)
    .toBeGreaterThanOrEqual(5);
  // Stopping waits for the work in flight.
  await replica.stop();
  expect((await get('steady')).metadata.annotations).toBeUndefined();
  expect((await writes()) - before).toBe(2);
});
