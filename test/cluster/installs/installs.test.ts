import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterProviders } from '../../../src/api/cluster-provider.ts';
import { Secrets } from '../../../src/api/core.ts';
import { Annotation } from '../../../src/api/keys.ts';
import { ClusterRoleBindings, Roles, ServiceAccounts } from '../../../src/api/rbac.ts';
import { PlatformServices, ServiceProviders } from '../../../src/api/service-provider.ts';
import { Deployments, Jobs, Pods, Services } from '../../../src/api/workloads.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import { Events } from '../../../src/runtime/events.ts';
import { type Replica, startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { cluster, objectOf, policy, purpose } from '../../support/objects.ts';
import { goProvider, leftByGo, webhookSecret } from './left-by-go.ts';
import { own, workloadsOf } from './workloads.ts';

const options = { controllers: ['deploymentcontroller'], environment: 'live' };
let landscape: TestLandscape;
let replica: Replica;
const { awaited, reconciled, succeed, fail, rollOut, installedFor, namesFor, condition, writes } = workloadsOf(
  () => landscape,
);

const service = (name, spec = {}, metadata = {}) =>
  objectOf(ServiceProviders, name, { image: 'example.com/a:1', ...spec }, metadata);
const containerOf = ({ spec }) => spec.template.spec.containers[0];
const inPhase =
  (phase) =>
  ({ status, metadata }) =>
    status?.phase === phase && status.observedGeneration === metadata.generation;

async function installed(provider, kind = ServiceProviders, prefix = 'sp') {
  const { name } = provider.metadata;
  await landscape.create(provider);
  await succeed(`${prefix}-${name}-init`);
  await rollOut(`${prefix}-${name}`);
  return awaited(kind, name, inPhase('Ready'));
}

/** A pod as the workload's controller and a kubelet would leave it. */
async function podOf({ apiVersion, kind, metadata, spec }, containerStatus) {
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  const key = own(`${metadata.name}-pod`);
  await landscape.create(objectOf(Pods, key, spec.template.spec, { labels: metadata.labels, ownerReferences }));
  const { name, image } = containerOf({ spec });
  const containerStatuses = [{ name, image, imageID: '', ready: false, restartCount: 0, ...containerStatus }];
  await landscape.patch(Pods, key, { status: { containerStatuses } }, 'status');
}

async function eventsOf(name) {
  const { items } = await landscape.admin.list(Events, { fieldSelector: `involvedObject.name=${name}` });
  return items.map(({ reason, message }) => `${reason}: ${message}`).join('\n');
}

// Berth starts in a landscape that the Go operator has left.
let inherited: unknown[];
let writesBeforeBerth: number;

beforeAll(async () => {
  landscape = await startLandscape();
  const registrations = ['mutating', 'validating'].map((sort) => `${sort}webhookconfiguration/berth`);
  const { stdout: registered } = await landscape.kubectl(['get', ...registrations, '-o=json']);
  await landscape.kubectl(['delete', ...registrations]);
  await waitUntil('the webhooks are gone', () => landscape.create(goProvider).then(Boolean, () => false));
  await landscape.run('create', JSON.parse(registered));

  const { metadata } = await landscape.get(ClusterProviders, 'gardener');
  await landscape.create(webhookSecret, ...leftByGo(metadata.uid));
  await succeed('cp-gardener-init');
  await rollOut('cp-gardener');
  inherited = await installedFor('gardener');
  writesBeforeBerth = await writes();
  replica = await landscape.startReplica(options);
});

afterAll(() => landscape?.stop());

describe('taking over from the Go operator', () => {
  test('writes the status, and touches nothing that was installed', async () => {
    await awaited(ClusterProviders, 'gardener', inPhase('Ready'));
    await reconciled(ClusterProviders, 'gardener');
    expect(inherited).toHaveLength(9);
    expect(await installedFor('gardener')).toEqual(inherited);
    expect((await writes()) - writesBeforeBerth).toBe(1);
  });

  test('makes no writes in a steady state, nor after a restart', async () => {
    const before = await writes();
    await reconciled(ClusterProviders, 'gardener');
    await replica.stop();
    replica = await landscape.startReplica(options);
    await reconciled(ClusterProviders, 'gardener');
    expect(await writes()).toBe(before);
  });

  test('makes the same Job when it is missing', async () => {
    const before = await landscape.get(Jobs, own('cp-gardener-init'));
    await landscape.admin.delete(Jobs, before.metadata);
    const after = await awaited(Jobs, own('cp-gardener-init'), ({ metadata }) => metadata.uid !== before.metadata.uid);
    expect(JSON.parse(JSON.stringify(after.spec).replaceAll(after.metadata.uid, before.metadata.uid))).toEqual(
      before.spec,
    );
    expect(after.metadata.annotations).toEqual(before.metadata.annotations);
    await succeed('cp-gardener-init');
  });

  test('removes from the Deployment what is removed from the provider', async () => {
    await landscape.patch(ClusterProviders, 'gardener', { spec: { env: null, metrics: { disabled: true } } });
    await awaited(Jobs, own('cp-gardener-init'), ({ status }) => !status.succeeded);
    await succeed('cp-gardener-init');
    const deployment = await awaited(Deployments, own('cp-gardener'), ({ metadata }) => metadata.generation === 2);
    expect(containerOf(deployment).env.map(({ name }) => name)).not.toContain('REGION');
    expect(containerOf(deployment).ports).toBeUndefined();
    expect(await landscape.get(Services, own('cp-gardener-metrics'))).toBeUndefined();
    await awaited(ClusterProviders, 'gardener', ({ status }) => status.metrics === undefined);
  });
});

describe('installing', () => {
  test.for([
    ['cp', ClusterProviders],
    ['ps', PlatformServices],
    ['sp', ServiceProviders],
  ])('%s: runs the Job, then the Deployment, and leaves nothing behind', async ([prefix, kind]) => {
    const p = `${prefix}-plain`;
    const flags = ['--environment=live', '--verbosity=INFO', '--provider-name=plain'];
    await landscape.create(objectOf(kind, 'plain', { image: 'example.com/a:1' }));
    await expect.poll(() => condition(kind, 'plain', 'Initialized')).toMatchObject({ reason: 'InitRunning' });
    expect(await condition(kind, 'plain', 'Ready')).toMatchObject({
      status: 'Unknown',
      reason: 'ProviderInstallationPending',
    });
    expect(containerOf(await landscape.get(Jobs, own(`${p}-init`))).args).toEqual(['init', ...flags]);
    expect(await landscape.get(Deployments, own(p))).toBeUndefined();

    await succeed(`${p}-init`);
    await expect.poll(() => condition(kind, 'plain', 'Ready')).toMatchObject({ reason: 'ProviderNotReady' });
    const { args } = containerOf(await landscape.get(Deployments, own(p)));
    expect(args).toEqual(['run', ...flags, '--metrics-bind-address=:8080', '--metrics-secure=false']);

    await rollOut(p);
    const { metadata, status } = await awaited(kind, 'plain', inPhase('Ready'));
    expect(metadata.finalizers).toEqual(['openmcp.cloud/finalizer']);
    expect(status.metrics).toEqual({ serviceRef: { name: `${p}-metrics`, namespace: 'berth-system' } });
    expect(status.conditions.map(({ reason }) => reason)).toEqual(['InitCompleted', 'ProviderReady']);
    expect(await namesFor('plain')).toEqual([
      `ClusterRoleBinding openmcp.cloud:${p}`,
      `ClusterRoleBinding openmcp.cloud:${p}-init`,
      `Deployment ${p}`,
      `Job ${p}-init`,
      `RoleBinding ${p}-init`,
      `Role ${p}-init`,
      `ServiceAccount ${p}`,
      `ServiceAccount ${p}-init`,
      `Service ${p}-metrics`,
    ]);

    await landscape.remove(kind, 'plain');
    expect(await namesFor('plain')).toEqual([]);
  });

  test("upgrades only after the new Job has succeeded, and keeps the provider's own status", async () => {
    await installed(service('up'));
    const resources = [{ group: 'example.com', version: 'v1', kind: 'Thing' }];
    await landscape.patch(ServiceProviders, 'up', { status: { resources } }, 'status');
    await landscape.patch(ServiceProviders, 'up', { spec: { image: 'example.com/a:2' } });
    await awaited(ServiceProviders, 'up', inPhase('Progressing'));
    expect(containerOf(await landscape.get(Jobs, own('sp-up-init'))).image).toBe('example.com/a:2');
    expect(containerOf(await landscape.get(Deployments, own('sp-up'))).image).toBe('example.com/a:1');

    await succeed('sp-up-init');
    await expect.poll(() => condition(ServiceProviders, 'up', 'Ready')).toMatchObject({ reason: 'ProviderNotReady' });
    expect(containerOf(await landscape.get(Deployments, own('sp-up'))).image).toBe('example.com/a:2');
    await rollOut('sp-up');
    expect((await awaited(ServiceProviders, 'up', inPhase('Ready'))).status.resources).toEqual(resources);
  });

  test('mounts the webhook Secret for as long as it exists', async () => {
    await installed(service('hooks'));
    const volumes = async () => (await landscape.get(Deployments, own('sp-hooks'))).spec.template.spec.volumes;
    await landscape.create(objectOf(Secrets, own('hooks-webhook-tls')));
    await expect.poll(volumes).toMatchObject([{ name: 'webhook-tls', secret: { secretName: 'hooks-webhook-tls' } }]);
    await landscape.remove(Secrets, own('hooks-webhook-tls'));
    await expect.poll(volumes).toBeUndefined();
  });

  test('narrows a provider from cluster-admin to its roles, and sets its resources', async () => {
    const may = async (account, ...what) =>
      (await landscape.kubectl(['auth', 'can-i', ...what, `--as=system:serviceaccount:berth-system:${account}`]))
        .code === 0;
    await landscape.create({
      ...objectOf(Roles, 'reader'),
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
    });
    await installed(service('narrow'));
    expect(await may('sp-narrow', 'delete', 'secrets')).toBe(true);

    const roles = {
      init: [],
      run: [
        { kind: 'Role', name: 'reader', namespace: 'default' },
        { kind: 'ClusterRole', name: 'system:heapster' },
      ],
    };
    await landscape.patch(ServiceProviders, 'narrow', {
      spec: { roles, resources: { limits: { cpu: 1, memory: '1024Mi' } } },
    });
    const job = await awaited(Jobs, own('sp-narrow-init'), ({ status }) => !status.succeeded);
    await succeed('sp-narrow-init');
    const deployment = await awaited(Deployments, own('sp-narrow'), ({ metadata }) => metadata.generation === 2);
    for (const workload of [job, deployment])
      expect(containerOf(workload).resources).toEqual({ limits: { cpu: '1', memory: '1Gi' } });
    await expect.poll(() => may('sp-narrow', 'delete', 'secrets')).toBe(false);
    expect(await may('sp-narrow', 'get', 'configmaps', '-n=default')).toBe(true);
    expect(await may('sp-narrow', 'get', 'configmaps', '-n=berth-system')).toBe(false);
    expect(await may('sp-narrow', 'list', 'pods', '-A')).toBe(true);
    expect(await may('sp-narrow-init', 'create', 'secrets', '-n=berth-system')).toBe(false);

    await landscape.remove(ServiceProviders, 'narrow');
    expect(await namesFor('narrow')).toEqual([]);
  });

  test('keeps roles and resources when a Go client drops them, and so starts no new generation', async () => {
    const stored = await installed(service('typed', { roles: { run: [] }, resources: { requests: { cpu: 0.5 } } }));
    const { roles: _roles, resources, ...known } = stored.spec;
    expect(resources).toEqual({ requests: { cpu: '0.5' } });
    const rewritten = await landscape.admin.replace(ServiceProviders, { ...stored, spec: known });
    expect(rewritten).toMatchObject({ metadata: { generation: 1 }, spec: stored.spec });
  });

  test('leaves a paused provider alone until it is resumed', async () => {
    await landscape.create(service('paused', {}, { annotations: { [Annotation.operation]: 'ignore' } }));
    await installed(service('after-paused'));
    expect(await namesFor('paused')).toEqual([]);
    await landscape.patch(ServiceProviders, 'paused', { metadata: { annotations: null } });
    await awaited(Jobs, own('sp-paused-init'));
  });
});

describe('drift', () => {
  beforeAll(() => installed(service('drift')));

  test.for([
    [Deployments, own('sp-drift'), { spec: { replicas: 0 } }],
    [Deployments, own('sp-drift'), { spec: { template: { spec: { hostNetwork: true } } } }],
    [Services, own('sp-drift-metrics'), { spec: { type: 'NodePort', selector: { other: 'pods' } } }],
    [Roles, own('sp-drift-init'), { rules: [] }],
    [ClusterRoleBindings, 'openmcp.cloud:sp-drift', { subjects: [{ kind: 'User', name: 'somebody' }] }],
    [ServiceAccounts, own('sp-drift'), { metadata: { labels: null } }],
    [Jobs, own('sp-drift-init'), { metadata: { labels: { 'app.kubernetes.io/instance': 'other' } } }],
  ])('is repaired in place: %$', async ([kind, key, change]) => {
    const content = async () => {
      const { metadata, status: _, ...body } = await landscape.get(kind, key);
      return { ...body, uid: metadata.uid, labels: metadata.labels };
    };
    const before = await content();
    await landscape.patch(kind, key, change);
    await expect.poll(content).toEqual(before);
  });

  test('brings back what is deleted', async () => {
    const before = await installedFor('drift');
    await landscape.run(
      'delete --wait=false',
      before.filter(({ kind }) => kind !== 'Job'),
    );
    await expect.poll(() => installedFor('drift')).toHaveLength(before.length);
  });

  test('replaces a binding to another role', async () => {
    const key = 'openmcp.cloud:sp-drift';
    const { metadata, roleRef, subjects } = await landscape.get(ClusterRoleBindings, key);
    await landscape.patch(ServiceProviders, 'drift', {
      metadata: { annotations: { [Annotation.operation]: 'ignore' } },
    });
    await expect.poll(() => replica.state?.cache.of(ServiceProviders).get('drift')?.metadata.annotations).toBeDefined();
    await landscape.remove(ClusterRoleBindings, key);
    await landscape.create({
      ...objectOf(ClusterRoleBindings, key, undefined, { labels: metadata.labels }),
      subjects,
      roleRef: { ...roleRef, name: 'view' },
    });
    await landscape.patch(ServiceProviders, 'drift', { metadata: { annotations: null } });
    await awaited(ClusterRoleBindings, key, (binding) => binding.roleRef.name === 'cluster-admin');
  });

  test('is not what "kubectl rollout restart" does, nor a label of somebody else', async () => {
    await landscape.kubectl(['rollout', 'restart', 'deployment/sp-drift', '-n=berth-system']);
    const changed = await landscape.patch(Deployments, own('sp-drift'), { metadata: { labels: { team: 'a' } } });
    await reconciled(ServiceProviders, 'drift');
    expect(changed.spec.template.metadata.annotations).toHaveProperty(['kubectl.kubernetes.io/restartedAt']);
    expect(await landscape.get(Deployments, own('sp-drift'))).toEqual(changed);
  });
});

describe('failures', () => {
  test('a failed Job shows why, and runs again after a wait that doubles', async () => {
    const attempt = (n) =>
      awaited(
        Jobs,
        own('sp-failing-init'),
        ({ metadata }) => metadata.annotations['landscape.openmcp.cloud/attempt'] === n,
      );
    await landscape.create(service('failing'));
    await awaited(Jobs, own('sp-failing-init'));
    await fail('sp-failing-init', new Date(Date.now() - 8_000));
    const job = await attempt('2');

    await podOf(job, { state: { terminated: { exitCode: 3, reason: 'Error', message: 'no such\nlandscape' } } });
    await fail('sp-failing-init', new Date('2100-01-01T00:00:00Z'));
    await expect
      .poll(() => condition(ServiceProviders, 'failing', 'Initialized'))
      .toMatchObject({
        status: 'False',
        reason: 'InitFailed',
        message:
          'Job sp-failing-init failed on attempt 2. Pod sp-failing-init-pod exited with code 3 (Error): no such landscape. See "kubectl logs -n berth-system job/sp-failing-init". It runs again at 2100-01-01T00:00:20Z.',
      });
    await expect.poll(() => eventsOf('failing')).toContain('InitFailed: Job sp-failing-init failed on attempt 2');

    await reconciled(ServiceProviders, 'failing');
    await attempt('3');
    await expect
      .poll(() => condition(ServiceProviders, 'failing', 'Initialized'))
      .toMatchObject({ reason: 'InitRunning' });
  });

  test('an image that cannot be pulled is named, for the Job and for the Deployment', async () => {
    const waiting = { state: { waiting: { reason: 'ErrImagePull', message: 'not found' } } };
    const message = expect.stringContaining('cannot pull image example.com/a:1: not found.');
    await landscape.create(service('unpulled'));
    await podOf(await awaited(Jobs, own('sp-unpulled-init')), waiting);
    await expect
      .poll(() => condition(ServiceProviders, 'unpulled', 'Initialized'))
      .toMatchObject({ reason: 'InitBlocked', message });

    await succeed('sp-unpulled-init');
    await podOf(await awaited(Deployments, own('sp-unpulled')), waiting);
    await landscape.patch(
      Deployments,
      own('sp-unpulled'),
      { status: { observedGeneration: 1, replicas: 1 } },
      'status',
    );
    await expect
      .poll(() => condition(ServiceProviders, 'unpulled', 'Ready'))
      .toMatchObject({ reason: 'ProviderNotReady', message });
  });

  test.for([
    ['bad-mount', { extraVolumeMounts: [{ name: 'missing', mountPath: '/a' }] }, 'Not found: "missing"'],
    ['with.dot', {}, 'at most 55 characters and no "."'],
    ['x'.repeat(56), {}, 'at most 55 characters'],
  ])('a Job that cannot be made says why: %s', async ([name, spec, words]) => {
    await landscape.create(service(name, spec));
    await expect
      .poll(() => condition(ServiceProviders, name, 'Initialized'))
      .toMatchObject({ reason: 'InitJobCreationFailed', message: expect.stringContaining(words) });
    await landscape.remove(ServiceProviders, name);
  });

  test.for([
    [{ env: [{ name: 'POD_IP' }] }, 'spec.env[0].name: is set by Berth'],
    [{ env: [{ name: 'A' }, { name: 'A' }] }, 'Duplicate value'],
    [{ runReplicas: 0 }, 'spec.runReplicas'],
    [{ resources: { limits: { memory: '1GB' } } }, 'is not a quantity'],
    [{ roles: { run: [{ kind: 'Role', name: 'a/b' }] } }, 'must be the name of a role'],
  ])('admission refuses %j', async ([spec, words]) => {
    await expect(landscape.create(service('refused', spec))).rejects.toThrow(words);
  });

  test("a provider never takes another's service account", async () => {
    await installed(service('twin'));
    const before = await installedFor('twin');
    await landscape.create(service('twin-init'));
    await succeed('sp-twin-init-init');
    await expect
      .poll(() => condition(ServiceProviders, 'twin-init', 'Ready'))
      .toMatchObject({
        reason: 'ProviderInstallationFailed',
        message: 'ServiceAccount sp-twin-init belongs to ServiceProvider twin. Give this provider another name.',
      });
    await landscape.remove(ServiceProviders, 'twin-init');
    expect(await installedFor('twin')).toEqual(before);
  });
});

describe('uninstalling', () => {
  test('takes the rights away only when the pods have stopped, and spares what the provider made', async () => {
    await installed(service('slow'));
    const deployment = await landscape.get(Deployments, own('sp-slow'));
    await landscape.create(
      objectOf(Services, own('slow-webhooks'), { ports: [{ port: 443 }] }, { labels: deployment.metadata.labels }),
    );
    await podOf(deployment, { state: { waiting: { reason: 'ErrImagePull' } } });
    await reconciled(ServiceProviders, 'slow');
    await landscape.admin.delete(ServiceProviders, { name: 'slow' });
    const { status } = await awaited(ServiceProviders, 'slow', inPhase('Uninstalling'));
    expect(status.conditions).toMatchObject([
      { type: 'Uninstalled', reason: 'Uninstalling', message: 'Waiting for 1 pod to stop.' },
    ]);
    expect(await namesFor('slow')).toContain('ClusterRoleBinding openmcp.cloud:sp-slow');
    expect(await namesFor('slow')).not.toContain('Deployment sp-slow');

    await landscape.remove(Pods, own('sp-slow-pod'));
    await expect.poll(() => landscape.get(ServiceProviders, 'slow')).toBeUndefined();
    expect(await namesFor('slow')).toEqual(['Service slow-webhooks']);
  });

  test('warns of the Clusters that a ClusterProvider leaves', async () => {
    await landscape.create(policy('lenient', { rules: [{ name: 'provider-in-use', action: 'Warn' }] }), purpose('any'));
    await landscape.create(cluster('left', { class: 'gardener', purposes: ['any'] }));
    await landscape.remove(ClusterProviders, 'gardener');
    await expect
      .poll(() => eventsOf('gardener'))
      .toContain('leaves 1 Cluster of class "gardener" without a provider (default/left)');
    expect(await namesFor('gardener')).toEqual([]);
    expect(await landscape.get(Clusters, 'left')).toBeDefined();
  });

  test('clears away what is left of a provider that is gone', async () => {
    const left = leftByGo('gone').filter(({ kind }) => ['Role', 'RoleBinding', 'Service'].includes(kind));
    await landscape.create(...left);
    await expect.poll(() => namesFor('gardener')).toEqual([]);
  });

  test('hands over a ClusterProvider that becomes built in', async () => {
    await installed(objectOf(ClusterProviders, 'turned', { image: 'example.com/a:1' }), ClusterProviders, 'cp');
    await landscape.patch(ClusterProviders, 'turned', { spec: { image: '', builtIn: 'existing' } });
    const { status } = await awaited(ClusterProviders, 'turned', ({ metadata }) => !metadata.finalizers?.length);
    expect(status.metrics).toBeUndefined();
    expect(await namesFor('turned')).toEqual([]);
  });
});
