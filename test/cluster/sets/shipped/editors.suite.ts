import { beforeAll, expect, test } from 'vitest';
import { waitUntil } from '../../../../src/kube/wait.ts';
import type { Fixture } from './fixture.ts';

const EDITOR = '--as=erin --as-group=berth:editors';

const podSpec = (spec = {}, container = {}) => ({ containers: [{ name: 'app', image: 'app', ...container }], ...spec });
const privileged = podSpec({}, { securityContext: { privileged: true } });
const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'app' }, spec });
const pod = (spec) => object('v1', 'Pod', spec);
const labels = { app: 'app' };
const deployment = (spec) =>
  object('apps/v1', 'Deployment', { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } });
const cronJob = (spec) =>
  object('batch/v1', 'CronJob', {
    schedule: '@daily',
    jobTemplate: { spec: { template: { spec: { restartPolicy: 'Never', ...spec } } } },
  });

export function editorSuite(fixture: Fixture) {
  const kubectl = (command: string, input?: object) => fixture.shop.kubectl(command.split(' '), JSON.stringify(input));
  const refusalOf = async (command: string, input?: object) => (await kubectl(command, input)).stderr;
  const may = async (action: string, who = EDITOR) => (await kubectl(`auth can-i ${action} ${who}`)).stdout.trim();
  const tryCreate = (given: object, who = EDITOR) => refusalOf(`create --dry-run=server -n apps ${who} -f -`, given);

  beforeAll(async () => {
    await kubectl('create namespace apps');
    await waitUntil('an editor may create a pod', async () => (await tryCreate(pod(podSpec()))) === '');
  });

  test('work in a new namespace, and read what viewers read everywhere', async () => {
    expect(await refusalOf(`create secret generic login -n apps ${EDITOR}`)).toBe('');
    expect(await refusalOf(`create -n apps ${EDITOR} -f -`, deployment(podSpec()))).toBe('');
    expect(await may('list pods -A')).toBe('yes');
  });

  test.each([
    'impersonate serviceaccounts',
    'create serviceaccounts --subresource=token',
    'list secrets',
    'create pods',
    'create pods --subresource=exec',
    'patch configmaps',
  ])('may not %s in kube-system', async (action) => {
    expect(await may(`${action} -n kube-system`)).toBe('no');
  });

  test("may not read the Secrets beside Berth's own account, and viewers and bootstrap tokens none", async () => {
    expect(await may('list secrets -n berth-access')).toBe('no');
    for (const group of ['berth:viewers', 'system:bootstrappers']) {
      expect(await may('get secrets -n kube-system', `--as=someone --as-group=${group}`)).toBe('no');
    }
  });

  test('lose a namespace whose account gets rights beyond it, unless an owner allows it', async () => {
    const editing = () => may('create pods -n operator');
    await kubectl('create namespace operator');
    await expect.poll(editing).toBe('yes');
    await kubectl('create clusterrolebinding operator --clusterrole=cluster-admin --serviceaccount=operator:default');
    await expect.poll(editing).toBe('no');
    await expect
      .poll(async () => (await kubectl('get events --field-selector=reason=ClosedToEditors')).stdout)
      .toContain('ClusterRoleBinding operator gives rights to a service account in it');
    await kubectl('label namespace operator landscape.openmcp.cloud/editors=allowed');
    await expect.poll(editing).toBe('yes');
  });

  test.each([
    ['a privileged container', pod(privileged)],
    ['a privileged container', cronJob(privileged)],
    ['a privileged container', pod(podSpec({ initContainers: [{ ...privileged.containers[0], name: 'init' }] }))],
    ['a hostPath volume', pod(podSpec({ volumes: [{ name: 'root', hostPath: { path: '/' } }] }))],
    ["the node's namespaces", deployment(podSpec({ hostPID: true }))],
    ['a hostPort', pod(podSpec({}, { ports: [{ containerPort: 53, hostPort: 53 }] }))],
    ['further capabilities', pod(podSpec({}, { securityContext: { capabilities: { add: ['SYS_ADMIN'] } } }))],
    ['a container without confinement', pod(podSpec({ securityContext: { seLinuxOptions: { type: 'spc_t' } } }))],
  ])('cannot run a pod with %s (%#)', async (what, given) => {
    await expect.poll(() => tryCreate(given)).toContain(`pod-confined: a pod with ${what}`);
  });

  test('nor through a service account, though owners can', async () => {
    await kubectl('create rolebinding ci -n apps --clusterrole=edit --serviceaccount=apps:default');
    await expect
      .poll(() => tryCreate(pod(privileged), '--as=system:serviceaccount:apps:default'))
      .toContain('pod-confined');
    expect(await tryCreate(pod(privileged), `${EDITOR} --as-group=berth:owners`)).toBe('');
  });

  test("get an editors' binding back that was changed", async () => {
    const subjects = async () => (await fixture.shop.get('-n apps rolebinding/berth:editors'))?.subjects;
    await kubectl('patch -n apps rolebinding/berth:editors -p {"subjects":[{"kind":"User","name":"other"}]}');
    await expect.poll(subjects).toMatchObject([{ name: 'berth:editors' }]);
  });
}
