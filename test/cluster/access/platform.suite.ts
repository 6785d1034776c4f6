import { expect, test } from 'vitest';
import { markOf } from '../../../src/access/model/rbac.ts';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Clusters } from '../../../src/api/cluster.ts';
import { Secrets } from '../../../src/api/core.ts';
import { Annotation, Label } from '../../../src/api/keys.ts';
import { DEFAULT_CONFIG } from '../../../src/api/operator-config.ts';
import { ClusterRoleBindings, ClusterRoles } from '../../../src/api/rbac.ts';
import { berth } from '../../support/berth.ts';
import { access, onCluster, PLATFORM, rule, secret, statusOf } from './fixture.ts';
import { clusterReason, condition, get, grantOf, landscape, replica } from './shared-landscape.ts';

export function platformSuite() {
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
    const role = () => landscape.get(ClusterRoles, 'cluster-admin');
    const before = await role();
    const token = { permissions: [{ name: 'cluster-admin', rules: [rule('nodes', 'list')] }] };
    const stored = await landscape.create(access('clash', { ...onCluster(PLATFORM), token }));
    await expect.poll(() => condition(AccessRequests, 'clash')).toMatchObject({ reason: 'NameTaken' });
    const { items } = await landscape.admin.list(ClusterRoleBindings);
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
    const stderr = 'error: Cluster berth-system/platfrom does not exist. Name one that "berth status" lists.\n';
    expect(result).toEqual({ code: 1, stdout: '', stderr });
    expect((await landscape.admin.list(AccessRequests, { namespace: 'berth-system' })).items).toEqual([]);
  });

  test('a request whose finalizer is taken away still loses its rights', async () => {
    await landscape.create(access('forced', onCluster(PLATFORM)));
    const connection = (await grantOf('forced')).connection();
    await expect.poll(() => statusOf(connection, '/api/v1/nodes')).toBe(200);
    await landscape.patch(AccessRequests, 'forced', {
      metadata: { annotations: { [Annotation.operation]: 'ignore' } },
    });
    await landscape.admin.delete(AccessRequests, { namespace: 'default', name: 'forced' });
    await landscape.patch(AccessRequests, 'forced', { metadata: { finalizers: null } });
    await expect.poll(() => statusOf(connection, '/api/v1/nodes')).toBeOneOf([401, 403]);
  });

  test('a request that routing no longer selects still ends with its ttl', async () => {
    await landscape.create(access('strayed', { ...onCluster(PLATFORM), ttl: '1h' }));
    await grantOf('strayed');
    replica.state.config.set({ ...DEFAULT_CONFIG, accessRequest: { selector: { matchLabels: { only: 'these' } } } });
    await landscape.patch(AccessRequests, 'strayed', { spec: { ttl: '0s' } });
    await expect.poll(() => condition(AccessRequests, 'strayed')).toMatchObject({ reason: 'Revoked' });
    replica.state.config.set(DEFAULT_CONFIG);
    await expect.poll(() => get('strayed')).toBeUndefined();
  });
}
