import { expect, test } from 'vitest';
import { Clusters } from '../../../../src/api/cluster.ts';
import { ConfigMaps, Secrets } from '../../../../src/api/core.ts';
import { ResourceSets } from '../../../../src/api/resource-set.ts';
import { SOURCE_OF } from '../../../../src/sets/addons/bundle.ts';
import { objectOf } from '../../../support/objects.ts';
import type { Fixture } from './fixture.ts';

const SHOP = '--cluster=default/shop';
const SYNTAX = 'a: {b: [c]} # "d"\n- &e *f\n---\nkind: Secret';

const TOOLS = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, default: 3}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: first}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: default}
spec:
  podSelector: {}
  ingress:
  - from: [{ipBlock: {cidr: "\${{ cluster.podCIDR }}"}}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tools
  namespace: default
  labels:
    tier: \${{ cluster.labels.tier }}
    size: \${{ cluster.labels.size }}
data:
  run.sh: cd "\${HOME}" && echo $$ $(date) $&
  note: \${{ cluster.annotations.note }}
`;

const configMap = (name, data) => ({ ...objectOf(ConfigMaps, name), data });
const manifest = (...objects) => objects.map((object) => JSON.stringify(object)).join('\n---\n');

export function addonSuite(fixture: Fixture) {
  async function addon(command: string, input?: string) {
    const { code, stdout, stderr } = await fixture.landscape.addon(command.split(' '), input);
    if (code !== 0) throw new Error(stderr);
    return stdout;
  }

  async function sourcesOf(name: string) {
    const list = (kind) => fixture.landscape.admin.list(kind, { labelSelector: `${SOURCE_OF}=${name}` });
    const items = [...(await list(ConfigMaps)).items, ...(await list(Secrets)).items];
    return items.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  }

  const inShop = (name) => fixture.shop.admin.get(ConfigMaps, { namespace: 'default', name });

  test('the dashboard is enabled, listed and disabled', async () => {
    const { shop } = fixture;
    await addon(`enable dashboard ${SHOP}`);
    await shop.stocked();
    expect(await shop.get('-n kube-system deployment/headlamp')).toBeDefined();
    expect(await addon('list')).toMatch(/^dashboard +disabled +1\/1 +Headlamp/m);
    const rows = JSON.parse(await addon('list --cluster=shop -o json'));
    expect(rows).toContainEqual(expect.objectContaining({ name: 'dashboard', choice: 'enabled', state: 'Applied' }));
    expect(rows).toContainEqual(expect.objectContaining({ name: 'coredns', choice: 'required' }));

    await addon(`disable dashboard ${SHOP}`);
    await expect.poll(() => shop.get('-n kube-system deployment/headlamp')).toBeUndefined();
  });

  test('the default storage class takes the provisioner that its Cluster names', async () => {
    const { landscape, shop } = fixture;
    const provisioner = async () => (await shop.get('storageclass/standard'))?.provisioner;
    await addon(`enable default-storage-class ${SHOP}`);
    await expect.poll(provisioner).toBe('kubernetes.io/no-provisioner');
    const annotations = { 'landscape.openmcp.cloud/storage-provisioner': 'ebs.csi.aws.com' };
    await landscape.patch(Clusters, 'shop', { metadata: { annotations } });
    await expect.poll(provisioner).toBe('ebs.csi.aws.com');
  });

  test.each([
    [`disable kube-proxy ${SHOP}`, 'kube-proxy is Required, and cannot be disabled.'],
    [`enable dashbord ${SHOP}`, 'Did you mean "dashboard"?'],
    ['enable dashboard --cluster=default/shoq', 'There is no Cluster default/shoq. Did you mean "default/shop"?'],
    ['remove coredns', 'coredns was not imported'],
    ['import coredns -', 'The set coredns exists, and was not imported.'],
  ])('%s is refused', async (command, message) => {
    await expect(addon(command, manifest(configMap('any', {})))).rejects.toThrow(message);
    expect((await fixture.landscape.get(Clusters, 'shop')).metadata.labels).not.toHaveProperty([
      'addon.landscape.openmcp.cloud/kube-proxy',
    ]);
  });

  test('an imported manifest arrives whole, and values stay text', async () => {
    const { landscape, shop } = fixture;
    const labels = { tier: 'no', size: '1e3' };
    await landscape.patch(Clusters, 'shop', { metadata: { labels, annotations: { note: SYNTAX } } });
    expect(await addon('import tools - --enabled-by-default', TOOLS)).toBe('Imported addon tools with 4 objects.\n');
    await shop.stocked();

    expect((await shop.get('widget/first')).size).toBe(3);
    expect((await shop.get('networkpolicy/web')).spec.ingress).toEqual([
      { from: [{ ipBlock: { cidr: '10.77.0.0/16' } }] },
    ]);
    expect(await inShop('tools')).toMatchObject({
      metadata: { labels },
      data: { 'run.sh': `cd "\${HOME}" && echo $$ $(date) $&`, note: SYNTAX },
    });
    expect(await addon('import tools -', TOOLS)).toBe('No change to addon tools with 4 objects.\n');
  });

  test('importing again updates, keeps the settings, and moves to a Secret when the manifest gains one', async () => {
    const secret = { ...objectOf(Secrets, 'login'), stringData: { password: 'hunter2' } };
    await addon('import app - --enabled-by-default --classes=local', manifest(configMap('a', {}), configMap('b', {})));
    await expect.poll(() => inShop('b')).toBeDefined();
    expect(await sourcesOf('app')).toEqual(['ConfigMap addon-app-1-1']);

    await addon('import app -', manifest(configMap('a', { version: '2' }), secret));
    await expect.poll(() => inShop('a')).toMatchObject({ data: { version: '2' } });
    await expect.poll(() => inShop('b')).toBeUndefined();
    expect(await sourcesOf('app')).toEqual(['Secret addon-app-2-1']);
    const set = await fixture.landscape.get(ResourceSets, 'app');
    expect(set.spec).toMatchObject({ enabledByDefault: true, clusters: { classes: ['local'] } });
    expect(JSON.stringify(set)).not.toContain('hunter2');
  });

  test('an import that is refused leaves the last one as it was', async () => {
    await addon('import steady -', manifest(configMap('steady', {})));
    const changed = manifest(configMap('other', {}));
    await expect(addon('import steady - --depends-on=steady', changed)).rejects.toThrow('dependsOn');
    expect(await sourcesOf('steady')).toEqual(['ConfigMap addon-steady-1-1']);
  });

  test('a manifest that outgrows one source is split, and removing it needs --force while it is in use', async () => {
    const { landscape } = fixture;
    const large = ['one', 'two', 'three'].map((name) => configMap(name, { text: 'x'.repeat(400_000) }));
    await addon('import large -', manifest(...large));
    await addon(`enable large ${SHOP}`);
    expect(await sourcesOf('large')).toHaveLength(2);
    await expect.poll(async () => (await inShop('three'))?.data.text.length).toBe(400_000);

    await expect(addon('remove large')).rejects.toThrow('large is enabled on default/shop.');
    await addon('remove large --force');
    await expect.poll(async () => Boolean(await inShop('three'))).toBe(false);
    expect(await sourcesOf('large')).toEqual([]);
    expect(Object.keys((await landscape.get(Clusters, 'shop')).metadata.labels).join()).not.toContain('/large');
  });

  test('what a dry run prints, kubectl applies', async () => {
    const { landscape } = fixture;
    const data = { yes: 'on', mode: '0644', size: '1_000' };
    const printed = await addon(
      'import printed - --dry-run -o yaml --enabled-by-default',
      manifest(configMap('p', data)),
    );
    expect(await landscape.get(ResourceSets, 'printed')).toBeUndefined();
    expect(await landscape.kubectl(['apply', '--server-side', '-f', '-'], { input: printed })).toMatchObject({
      code: 0,
    });
    await expect.poll(() => inShop('p')).toMatchObject({ data });
  });
}
