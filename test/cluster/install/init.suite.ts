import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterProviders } from '../../../src/api/cluster-provider.ts';
import { ConfigMaps, CustomResourceDefinitions, Namespaces } from '../../../src/api/core.ts';
import { Policies } from '../../../src/api/policy.ts';
import { Purposes } from '../../../src/api/purpose.ts';
import { request } from '../../support/objects.ts';
import type { Site } from './site.ts';

const REGISTRATIONS = 'validatingwebhookconfigurations,mutatingwebhookconfigurations';

/** Berth never runs here, so from the first `init` on, its webhooks are registered and down. */
export function initSuite(site: Site) {
  const init = async (...args) => {
    const { code, stdout, stderr } = await site.init(['--namespace', 'harbour', ...args]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout;
  };
  const kubectl = (line) => site.plane.kubectl(line.split(' '));
  const tryRequest = () =>
    site.plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input: JSON.stringify(request('r', 'p')) });
  const specOf = async (name) => (await site.get(Purposes, name)).spec;
  const file = async (text) => {
    const path = join(site.plane.dir, 'config.yaml');
    await writeFile(path, text);
    return path;
  };
  const mapped = (name, count) =>
    file(`scheduler: {purposeMappings: {${name}: {tenancyCount: ${count}, template: {spec: {profile: p}}}}}`);

  /** Back to a landscape with no preset. */
  async function forget() {
    await kubectl(`delete ${REGISTRATIONS} berth`);
    await kubectl('delete purposes,clusterproviders,clusters -A --all');
    await site.admin.delete(ConfigMaps, { namespace: 'harbour', name: 'berth-presets' });
    await expect.poll(async () => (await tryRequest()).code).toBe(0);
  }

  test('a missing --class or a bad config changes nothing', async () => {
    const noClass = await site.init([]);
    expect(noClass).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('needs --class') });
    const path = await file('scheduler:\n  stratgy: Simple\n');
    expect(await site.init(['--config', path])).toEqual({
      code: 1,
      stdout: '',
      stderr: `error: ${path}:2: scheduler.stratgy: unknown key. Did you mean "strategy"?\n`,
    });
    expect(await site.names(CustomResourceDefinitions)).toEqual([]);
    expect(await site.names(Namespaces)).not.toContain('berth-system');
  });

  test('the none preset makes no Purpose or Cluster, and --namespace moves everything', async () => {
    await init('--preset', 'none');
    for (const kind of [Purposes, Policies, Clusters, ClusterProviders]) expect(await site.names(kind)).toEqual([]);
    expect(await site.names(Namespaces)).not.toContain('berth-system');
    const { stdout } = await kubectl(`get ${REGISTRATIONS},clusterrolebindings,rolebindings -A -o json`);
    expect(stdout).toContain('system:serviceaccount:harbour:berth');
    expect(stdout).not.toContain('berth-system');
  });

  test('with Berth down, a request is refused', async () => {
    await expect.poll(async () => (await tryRequest()).stderr).toContain('failed calling webhook');
  });

  test.each([
    ['update', 'coordination.k8s.io', 'leases', 'harbour', 'berth', true],
    ['update', 'coordination.k8s.io', 'leases', 'kube-system', 'kube-scheduler', false],
    ['*', '*', '*', '', '', false],
    ['create', '', 'pods', 'kube-system', '', false],
    ['update', '', 'nodes', '', '', false],
    ['impersonate', '', 'users', '', '', false],
    ['delete', 'apiextensions.k8s.io', 'customresourcedefinitions', '', '', false],
    ['patch', 'admissionregistration.k8s.io', 'validatingwebhookconfigurations', '', 'berth', false],
    ['patch', 'landscape.openmcp.cloud', 'policies', '', 'the-administrators', false],
  ])(
    'the service account may %s %s %s in "%s" named "%s": %s',
    async (verb, group, resource, namespace, name, allowed) => {
      const spec = {
        user: 'system:serviceaccount:harbour:berth',
        resourceAttributes: { verb, group, resource, namespace, name },
      };
      const review = await site.admin.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
        body: { spec },
      });
      expect(review.status.allowed).toBe(allowed);
    },
  );

  test('the single preset lets the platform cluster play every role', async () => {
    await forget();
    await init('--preset', 'single');
    const { items } = await site.admin.list(Purposes);
    expect(items.map(({ metadata }) => metadata.name)).toEqual(['mcp', 'onboarding', 'platform', 'workload']);
    for (const { spec } of items) expect([spec.sharesWith, spec.template]).toEqual([['*'], undefined]);
    expect((await site.get(Clusters, 'harbour/platform')).spec).toMatchObject({
      class: 'existing',
      purposes: ['platform'],
    });
  });

  test('a config takes the place of the production preset, and needs no --class', async () => {
    await forget();
    await init('--config', await mapped('batch', 2));
    expect(await site.names(Purposes)).toEqual(['batch', 'platform']);
    expect(await site.names(Clusters)).toEqual(['platform']);
    expect(await site.names(Policies)).toEqual(['openmcp-config']);
  });

  test('its Purposes follow it, with Berth down', async () => {
    await init('--config', await mapped('batch', 5));
    expect((await specOf('batch')).tenancyCount).toBe(5);
    expect(await init('--config', await mapped('web', 1))).toContain('Deleted Purpose batch');
    expect(await site.names(Purposes)).toEqual(['platform', 'web']);
  });

  test('the production preset gives each role clusters of its own', async () => {
    await forget();
    await init('--class', 'kind');
    expect(await site.names(ClusterProviders)).toEqual(['existing', 'kind']);
    const ownNamespace = { matchLabels: { 'kubernetes.io/metadata.name': 'harbour' } };
    for (const name of ['platform', 'onboarding']) {
      expect(await specOf(name)).toMatchObject({ maxClusters: 1, namespaceSelector: ownNamespace });
    }
    expect((await specOf('platform')).template).toBeUndefined();
    expect((await specOf('workload')).sharesWith).toBeUndefined();
    expect((await specOf('mcp')).template.spec).toEqual({ class: 'kind', tenancy: 'Exclusive' });
  });

  test('repeating init with Berth down writes nothing', async () => {
    const versions = async () => {
      const kinds = `${REGISTRATIONS},crds,berth,clusterroles,clusterrolebindings,serviceaccounts`;
      const { code, stdout } = await kubectl(`get ${kinds} -A -o json`);
      expect(code).toBe(0);
      return JSON.parse(stdout).items.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);
    };
    const before = await versions();
    await init('--class', 'kind');
    await init();
    expect(await versions()).toEqual(before);
  });

  test('presets belong to the administrator, and an edited one is safe from a config too', async () => {
    await kubectl(`delete ${REGISTRATIONS} berth`);
    await expect
      .poll(() => site.admin.patch(Purposes, { name: 'workload' }, { spec: { tenancyCount: 3 } }))
      .toBeDefined();
    await site.admin.delete(Purposes, { name: 'mcp' });
    const said = await init('--preset', 'production', '--class', 'local', '--config', await mapped('workload', 9));
    expect(said).toContain('The mapping for workload has no effect');
    expect(await site.names(Purposes)).toEqual(['onboarding', 'platform', 'workload']);
    expect(await specOf('workload')).toMatchObject({ tenancyCount: 3, template: { spec: { class: 'kind' } } });
  });
}
