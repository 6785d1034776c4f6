import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { renderKubeconfig } from '../../../../src/documents/kubeconfig.ts';
import { waitUntil } from '../../../../src/kube/wait.ts';
import { berth, spawnBerth } from '../../../support/berth.ts';
import { tenantNamespace } from '../../../support/node-objects.ts';
import { policy, provider } from '../../../support/objects.ts';
import type { Fixture } from './fixture.ts';
import { configMap, reportOn, set, succeeds } from './fixture.ts';

const PASSWORD = 'correct-horse';
const env = [{ name: 'PASSWORD', value: PASSWORD }];

export function auditorSuite(fixture: Fixture) {
  const run = (command: string, objects?: unknown) => succeeds(fixture.land, command, objects);
  let kubeconfig: string;
  const asAuditor = (...args: string[]) => berth([...args, `--kubeconfig=${kubeconfig}`]);
  const auditAs = async (file: string) =>
    JSON.parse((await berth(['audit', '-o=json', `--kubeconfig=${file}`])).stdout);

  beforeAll(async () => {
    const { plane } = fixture.land;
    await run('create serviceaccount auditor');
    await run('create clusterrolebinding auditor --clusterrole=berth-auditor --serviceaccount=default:auditor');
    const user = { token: (await run('create token auditor')).trim() };
    kubeconfig = join(plane.dir, 'auditor.kubeconfig');
    await writeFile(kubeconfig, renderKubeconfig({ name: 'auditor', server: plane.url, ca: plane.ca, user }));

    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'login' },
      stringData: { password: PASSWORD },
    };
    const refused = { ...secret, metadata: { name: 'refused' }, stringData: { 'not a key': PASSWORD } };
    const spec = { containers: [{ name: 'provider', image: 'example.com/provider', env }] };
    await run('apply', [
      set('inline', { resources: [secret, refused] }),
      provider('cloud', { env, runCommand: ['run', `--password=${PASSWORD}`] }),
      { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'provider' }, spec },
    ]);
    await waitUntil('the set fails', async () => (await reportOn(fixture.land, 'inline')).startsWith('Failed'));
  });

  test('finds no password of a set, a provider or a pod in anything that it may read', async () => {
    const kinds = (await run('api-resources --verbs=list -o=name')).trim().split('\n');
    const read = async (...args: string[]) =>
      (await fixture.land.kubectl(['get', ...args, '-o=json'], { kubeconfig })).stdout;
    const everything = (await read(kinds.join(), '-A')) + (await read('configmap/berth-outlines', '-n=berth-system'));
    expect(everything).toContain('cloud');
    expect(everything).not.toContain(PASSWORD);
  });

  test("gets the administrator's findings, also while Berth is down, and not from a tenant's outlines", async () => {
    await run('create', configMap('default', 'berth-outlines', { clusterproviders: '[]', resourcesets: '[]' }));
    const findings = async (file: string) => (await auditAs(file)).findings;
    await fixture.restart(async () => {
      const [own, all] = await Promise.all([findings(kubeconfig), findings(fixture.land.plane.kubeconfig)]);
      expect(own).toEqual(all);
      expect(own).toContainEqual(expect.objectContaining({ rule: 'out-of-sync', about: 'inline' }));
    });
  });

  test('sees providers come in berth status --watch', async () => {
    const watching = spawnBerth(['status', '--watch', `--kubeconfig=${kubeconfig}`]);
    onTestFinished(() => void watching.child.kill());
    await expect.poll(() => watching.stdout).toContain('cloud');
    await run('apply', provider('newcomer'));
    await expect.poll(() => watching.stdout).toContain('newcomer');
  });

  test('is told what could not be checked', async () => {
    const rule = { name: 'has-env', action: 'Audit', kinds: ['ClusterProvider'], expression: 'has(object.spec.env)' };
    await run('apply', [policy('providers', { rules: [rule] }), tenantNamespace('isolated', 'work', 'Tenant')]);
    const { findings, unchecked } = await auditAs(kubeconfig);
    expect(findings).not.toContainEqual(expect.objectContaining({ rule: 'has-env' }));
    expect(unchecked).toEqual([
      expect.stringMatching(/^Rule has-env was not checked on \d ClusterProviders/),
      expect.stringMatching(/^Node isolation was not checked: .* berth-node-auditor/),
    ]);
    expect((await asAuditor('audit')).stdout).toMatch(/NOT CHECKED\s+Rule has-env/);
    expect((await asAuditor('explain', 'pod', 'default/provider')).stderr).toContain('berth-node-auditor');
  });
}
