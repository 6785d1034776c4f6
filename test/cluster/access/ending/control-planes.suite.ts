import { beforeAll, expect, test } from 'vitest';
import { namespace, policy, purpose } from '../../../support/objects.ts';
import { homeOf } from '../../../support/orders.ts';
import { conditionOf, EXCLUSIVE, kubectl, land, must, NO_FINALIZERS, PAUSE, read, refTo, tokenFrom } from './site.ts';

const tokenWith = (role) => ({ name: role, roleRefs: [{ kind: 'ClusterRole', name: role }] });

const plane = (key, purposeName, tokens = [], labels = {}) => ({
  apiVersion: 'core.open-control-plane.io/v2alpha1',
  kind: 'ControlPlane',
  metadata: { ...refTo(key), labels: { 'core.openmcp.cloud/purpose': purposeName, ...labels } },
  spec: { iam: { tokens } },
});

export function controlPlanesSuite() {
  const refusalOf = async (object) => (await land.run('apply --dry-run=server', object)).stderr;
  const told = (key, type) => expect.poll(() => conditionOf('controlplanes', key, type));
  const saying = (text) => ({ message: expect.stringContaining(text) });
  const filedFor = async (key, plural) => (await read(plural, `${homeOf(key)}/`)).items;
  const sharing = () => must('get purpose mcp -o jsonpath={.spec.sharedControlPlanes}');
  const share = (value) => must(`patch purpose mcp --type=merge -p={"spec":{"sharedControlPlanes":${value}}}`);
  async function order(object) {
    await expect.poll(() => refusalOf(object)).toBe('');
    await land.run('apply', object);
  }

  /** Leaves the preset as Berth 0.1 created it. */
  async function installOldPreset() {
    await must(
      'annotate configmap berth-presets -n berth-system landscape.openmcp.cloud/shared-control-planes-checked-',
    );
    const spec = { sharesWith: ['*'], sharedControlPlanes: true };
    const old = purpose('mcp', spec, { labels: { 'landscape.openmcp.cloud/made-from': 'preset' } });
    await land.run('apply --server-side --force-conflicts --field-manager=berth-preset', old);
  }

  beforeAll(async () => {
    await land.create(namespace('eu-team', { eu: 'yes' }), namespace('us-team'));
  });

  test('the single preset does not make a customer the administrator of the platform', async () => {
    await expect.poll(() => refusalOf(plane('us-team/root', 'mcp'))).toContain('purpose "mcp" is not offered');
  });

  test('an upgrade takes that from a landscape that had it, and ends the access, also of a paused ControlPlane', async () => {
    await installOldPreset();
    await order(plane('us-team/root', 'mcp', [tokenWith('cluster-admin')]));
    const token = await tokenFrom('us-team/token-cluster-admin.root.kubeconfig');
    await expect.poll(token.readsSecrets).toBe(true);
    await must(`annotate controlplane root -n us-team ${PAUSE}`);

    await land.init();
    expect(await sharing()).toBe('');
    await token.untilDead();
    await expect.poll(() => read('secrets', 'us-team/token-cluster-admin.root.kubeconfig')).toBeUndefined();
  });

  test('an upgrade leaves it to an administrator who chose it', async () => {
    await installOldPreset();
    await share(false);
    await share(true);
    await land.init();
    expect(await sharing()).toBe('true');
  });

  test('only an administrator makes a ControlPlane vanish, and its tokens do not outlive it', async () => {
    await order(plane('us-team/forced', 'mcp', [tokenWith('cluster-admin')]));
    const token = await tokenFrom('us-team/token-cluster-admin.forced.kubeconfig');
    await must('create role customer -n us-team --verb=* --resource=controlplanes');
    await must('create rolebinding customer -n us-team --role=customer --user=customer');
    await must(`annotate controlplane forced -n us-team ${PAUSE}`);
    await must('delete controlplane forced -n us-team --wait=false');
    const clear = `patch controlplane forced -n us-team ${NO_FINALIZERS}`;
    expect((await kubectl(`${clear} --as=customer`)).stderr).toContain('access-allowed: only an administrator');

    await must(clear);
    await token.untilDead();
    expect(await filedFor('us-team/forced', 'clusterrequests')).toHaveLength(1);
  });

  test("data residency holds for a team's ControlPlane", async () => {
    await must(`apply -f ${new URL('../../../../examples/policies/data-residency.yaml', import.meta.url).pathname}`);
    const template = { ...EXCLUSIVE.template, metadata: { labels: { region: 'eu' } } };
    await land.create(purpose('in-eu', { ...EXCLUSIVE, template }));
    await order(plane('eu-team/far', 'dedicated'));
    await order(plane('eu-team/near', 'in-eu'));
    await order(plane('us-team/far', 'dedicated'));

    await told('eu-team/far', 'Ready').toMatchObject({ status: 'False', ...saying('EU tenants need an EU cluster') });
    expect(await filedFor('eu-team/far', 'clusters')).toEqual([]);
    for (const key of ['eu-team/near', 'us-team/far'])
      await told(key, 'ClusterRequestReady').toMatchObject({ status: 'True' });
  });

  test("a Purpose's namespaceSelector goes by the customer's namespace", async () => {
    await land.create(purpose('for-eu', { ...EXCLUSIVE, namespaceSelector: { matchLabels: { eu: 'yes' } } }));
    await order(plane('us-team/closed', 'for-eu'));
    await told('us-team/closed', 'Ready').toMatchObject(saying('namespace-allowed'));
    await order(plane('eu-team/open', 'for-eu'));
    await told('eu-team/open', 'Ready').toMatchObject(saying('EU tenants need an EU cluster'));
    await must('delete controlplane closed -n us-team --wait=false');
    await must('delete controlplane open -n eu-team --wait=false');
  });

  test('one that is past the limits for a tenant gets nothing', async () => {
    const permissions = Array.from({ length: 10 }, () => ({ rules: Array(600).fill({ verbs: ['get'] }) }));
    await land.run('create', plane('us-team/huge', 'dedicated', [{ name: 'all', permissions }]));
    await told('us-team/huge', 'Ready').toMatchObject({ reason: 'Refused', ...saying('10000 values') });
  });

  test('a label that comes later takes no cluster away, and the status tells of it', async () => {
    await must('label namespace us-team eu=yes');
    await told('us-team/far', 'Admitted').toMatchObject({ reason: 'WithViolations', ...saying('eu-data-stays-in-eu') });
    await must('delete policy data-residency');
    await told('us-team/far', 'Admitted').toMatchObject({ reason: 'Admitted' });
  });

  test('a rule about ControlPlanes refuses one, until it has an exception', async () => {
    const expression = "namespaceObject.metadata.name != 'eu-team' || 'owner' in object.metadata.labels";
    const rules = [{ name: 'has-an-owner', kinds: ['ControlPlane'], expression }];
    expect(await land.run('apply', policy('owners', { rules }))).toMatchObject({ code: 0 });
    await order(plane('eu-team/nobodys', 'dedicated'));
    await told('eu-team/nobodys', 'Ready').toMatchObject({
      reason: 'Refused',
      ...saying('has-an-owner: ControlPlane eu-team/nobodys'),
    });
    expect(await filedFor('eu-team/nobodys', 'clusterrequests')).toEqual([]);

    const exceptions = [
      { rule: 'has-an-owner', kind: 'ControlPlane', namespace: 'eu-team', until: '2999-01-01', reason: 'old' },
    ];
    await land.run('apply', policy('owners', { rules, exceptions }));
    await told('eu-team/nobodys', 'ClusterRequestReady').toMatchObject({ status: 'True' });
  });

  test('a rule about AccessRequests holds for those that Berth files', async () => {
    const expression =
      "!('eu' in namespaceObject.metadata.labels) || object.spec.token.roleRefs.all(role, role.name != 'cluster-admin')";
    await land.create(policy('admins', { rules: [{ name: 'no-admins', kinds: ['AccessRequest'], expression }] }));
    await order(plane('eu-team/near', 'in-eu', [tokenWith('view'), tokenWith('cluster-admin')]));
    await told('eu-team/near', 'AccessReady.token_cluster-admin').toMatchObject({
      reason: 'Refused',
      ...saying('no-admins'),
    });
    expect((await filedFor('eu-team/near', 'accessrequests')).map(({ spec }) => spec.token.roleRefs[0].name)).toEqual([
      'view',
    ]);
    await must('delete policy admins owners');
  });
}
