import { expect, test } from 'vitest';
import { Clusters } from '../../../../src/api/cluster.ts';
import { ResourceSets } from '../../../../src/api/resource-set.ts';
import { configMap, landscape, object, putSet, resourceSet, value } from './fixture.ts';

const nowhere = { clusters: { classes: ['none'] } };
const atHome = { target: 'ClusterNamespace' };
const certificate = { name: 'tls', authority: 'ca', commonName: 'name', usages: ['client'] };

export function admissionSuite() {
  test.each([
    [
      { resources: [configMap('a', { key: value('cluster.nmae') })] },
      'spec.resources[0].data.key: "cluster.nmae" is not a template value. Did you mean "cluster.name"?',
    ],
    [
      { resources: [configMap('a'), { apiVersion: 'v1', kind: 'Secret', metadata: {} }] },
      'spec.resources[1].metadata.name: is required',
    ],
    [
      { certificates: [{ ...certificate, hosts: [value('host')] }] },
      'spec.certificates[0].hosts[0]: "host" is not a template value',
    ],
    [{ ...atHome, resources: [object('v1', 'Namespace', 'a')] }, 'spec.resources[0].kind: Namespace is cluster-scoped'],
    [
      { ...atHome, resources: [configMap('a', {}, { namespace: 'kube-system' })] },
      'spec.resources[0].metadata.namespace: a ClusterNamespace set writes only',
    ],
    [{ from: [{}] }, 'spec.from[0]: needs either configMap or secret'],
    [{ dependsOn: ['bad'] }, 'spec.dependsOn: is a cycle: bad → bad'],
  ])('refuses a set, naming the place (%#)', async (spec, message) => {
    await expect(putSet('bad', { ...nowhere, ...spec })).rejects.toThrow(message);
  });

  test('refuses the set that closes a cycle, and a source with an unknown value', async () => {
    await putSet('a', { ...nowhere, dependsOn: ['b'] });
    await putSet('b', { ...nowhere, dependsOn: ['c'] });
    await expect(putSet('c', { ...nowhere, dependsOn: ['base', 'a'] })).rejects.toThrow('c → a → b → c');

    const ref = { namespace: 'default', name: 'typo' };
    const text = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${value('cluster.id')}\n`;
    await landscape.create(configMap('typo', { 'a.yaml': text }, ref));
    await expect(putSet('c', { ...nowhere, from: [{ configMap: ref }] })).rejects.toThrow(
      'ConfigMap default/typo, key a.yaml:4: "cluster.id"',
    );
  });

  test('an author must be able to read the sources, also to send them elsewhere, but not to pause the set', async () => {
    const rbac = 'rbac.authorization.k8s.io';
    const rules = [
      { apiGroups: ['landscape.openmcp.cloud'], resources: ['resourcesets'], verbs: ['*'] },
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['mine'], verbs: ['get'] },
    ];
    const binding = { roleRef: { kind: 'ClusterRole', name: 'author' }, subjects: [{ kind: 'User', name: 'author' }] };
    await landscape.create(
      object(`${rbac}/v1`, 'ClusterRole', 'author', { rules }),
      object(`${rbac}/v1`, 'ClusterRoleBinding', 'author', binding),
    );
    const from = (...names) => names.map((name) => ({ secret: { namespace: 'default', name } }));
    const create = (spec) =>
      landscape.run('create --as=author --dry-run=server', resourceSet('new', { ...nowhere, ...spec }));
    await expect.poll(async () => (await create({ from: from('mine') })).stderr).toBe('');
    expect((await create({ from: from('mine', 'theirs') })).stderr).toContain(
      'spec.from[1]: author may not read Secret default/theirs',
    );

    await putSet('theirs', { ...nowhere, from: from('theirs') });
    const patch = (body) =>
      landscape.kubectl([
        'patch',
        ResourceSets.plural,
        'theirs',
        '--as=author',
        '--type=merge',
        '-p',
        JSON.stringify(body),
      ]);
    expect((await patch({ spec: { clusters: { classes: ['foreign'] } } })).stderr).toContain('may not read');
    expect((await patch({ metadata: { annotations: { 'openmcp.cloud/operation': 'ignore' } } })).code).toBe(0);
  });

  test('a label cannot disable a Required set', async () => {
    await putSet('extra', nowhere);
    const label = (set, choice) =>
      landscape.patch(Clusters, 'main', { metadata: { labels: { [`addon.landscape.openmcp.cloud/${set}`]: choice } } });
    await expect(label('base', 'disabled')).rejects.toThrow('ResourceSet base is Required, and cannot be disabled');
    await expect(label('extra', 'off')).rejects.toThrow('must be enabled or disabled, not "off"');
    await expect(label('extra', 'disabled')).resolves.toBeDefined();
  });
}
