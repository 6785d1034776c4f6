import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Clusters } from '../../../src/api/cluster.ts';
import { ClusterProviders } from '../../../src/api/cluster-provider.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { NodeLabel } from '../../../src/api/isolation.ts';
import { CLAIM_PREFIX } from '../../../src/api/keys.ts';
import { Purposes } from '../../../src/api/purpose.ts';
import { continuousAudit } from '../../../src/audit/continuous.ts';
import { ClusterReports, Reports } from '../../../src/audit/open-reports.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import type { State } from '../../../src/state/state.ts';
import { asText, brief } from '../../support/audit.ts';
import { berth, spawnBerth } from '../../support/berth.ts';
import { startLandscape, type TestLandscape } from '../../support/landscape.ts';
import { node, pod, tenantNamespace } from '../../support/node-objects.ts';
import { cluster, namespace, needs, provider, purpose, request } from '../../support/objects.ts';

let land: TestLandscape;
let state: State;
/** The flag for a kubeconfig with the shipped read-only roles, and nothing else. */
let auditor: string;

const held = { finalizers: ['example.com/held'] };

async function succeeds(command: string): Promise<string> {
  const { code, stdout, stderr } = await land.kubectl(command.split(' '));
  expect(code, stderr).toBe(0);
  return stdout;
}

async function json(args: string[], input?: string) {
  const { code, stdout, stderr } = await berth([...args, '-o', 'json'], { input });
  expect(stderr).toBe('');
  return { code, ...JSON.parse(stdout) };
}

beforeAll(async () => {
  land = await startLandscape();
  // With no controller, nothing repairs what these tests break.
  const replica = await land.startReplica({ controllers: [] });
  await waitUntil('the replica leads', () => replica.state !== undefined);
  state = replica.state;
  await succeeds('delete validatingwebhookconfiguration/berth mutatingwebhookconfiguration/berth');
  await succeeds('delete validatingadmissionpolicybindings --all');
  const mayDeleteCrds = async () =>
    (await land.kubectl(['delete', 'crd', 'purposes.landscape.openmcp.cloud', '--dry-run=server'])).code === 0;
  await waitUntil('the admission policies have ended', mayDeleteCrds);
  await succeeds('create serviceaccount auditor');
  await succeeds('create clusterrolebinding reader --clusterrole=berth-auditor --serviceaccount=default:auditor');
  await succeeds('create clusterrolebinding nodes --clusterrole=berth-node-auditor --serviceaccount=default:auditor');
  const token = (await succeeds('create token auditor')).trim();
  const ca = Buffer.from(land.plane.ca).toString('base64');
  const file = join(land.plane.dir, 'auditor.json');
  await writeFile(
    file,
    JSON.stringify({
      'current-context': 'a',
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: land.plane.url, 'certificate-authority-data': ca } }],
      users: [{ name: 'a', user: { token } }],
    }),
  );
  auditor = `--kubeconfig=${file}`;
  await land.create(
    provider('c'),
    purpose('w'),
    cluster('good', { class: 'c', purposes: ['w'], capacity: { cpu: 4 } }),
  );
});

afterAll(() => land?.stop());

test('notices alone exit with 0, and what cannot run with 2', async () => {
  expect(await json(['audit', auditor])).toMatchObject({ code: 0, summary: { violations: 0, notices: 2 } });
  for (const args of [[], ['-f', 'absent.yaml'], ['-f', '-'], ['-o', 'xml'], ['--kubeconfig']]) {
    const { code, stderr } = await berth(['audit', ...args]);
    expect([code, stderr.slice(0, 6)], args.join(' ')).toEqual([2, 'error:']);
  }
});

test('explain and audit -f say where an unsaved request would go, and store nothing', async () => {
  const wanted = { ...request('new', 'w', needs({ cpu: 1 })), metadata: { name: 'new' } };
  expect(await json(['explain', '-f', '-', auditor], asText([wanted]))).toMatchObject({
    request: 'default/new',
    cluster: 'default/good',
  });
  expect(await json(['audit', '-f', '-', '-n', 'team', auditor], asText([wanted]))).toMatchObject({
    code: 0,
    placements: [{ request: 'team/new', cluster: 'default/good' }],
  });
  expect((await land.admin.list(ClusterRequests)).items).toEqual([]);
});

test('a violation of each rule, written while the webhooks were unregistered, is found live and in a dump', async () => {
  await land.create(
    provider('twin', { class: 'c' }),
    provider('leaving', {}, held),
    purpose('strict', { classes: ['other'], maxClusters: 1, namespaceSelector: { matchLabels: { may: 'ask' } } }),
    purpose('leaving', {}, held),
    request('unknown', 'nothing'),
    request('uninvited', 'strict'),
    request('large', 'w', needs({ cpu: 100 })),
    request('late', 'leaving'),
    provider('pods', { builtIn: 'hosted' }),
    cluster('overlapping', { class: 'pods', unschedulable: true, networking: { podCIDR: '10.0.0.0/8' } }),
    cluster('classless', { class: 'none', purposes: ['strict'] }),
    cluster('mixed', { class: 'leaving', purposes: ['strict', 'w'], unschedulable: true }),
  );
  const claims = [];
  for (const name of ['one', 'two']) {
    claims.push(CLAIM_PREFIX + (await land.create(request(name, 'w', needs({ cpu: 1 })))).metadata.uid);
    await land.patch(ClusterRequests, name, { status: { cluster: { namespace: 'default', name: 'tight' } } }, 'status');
  }
  const tight = { class: 'c', purposes: ['w'], tenancy: 'Exclusive', capacity: { cpu: 1 } };
  await land.create(cluster('tight', tight, { finalizers: claims }));
  const before = await json(['audit', auditor]);
  await land.admin.delete(Clusters, { namespace: 'default', name: 'tight' });
  await land.admin.delete(Purposes, { name: 'leaving' });
  await land.admin.delete(ClusterProviders, { name: 'leaving' });
  const after = await json(['audit', auditor]);

  const found = [...before.findings, ...after.findings].filter(({ action }) => action).map(({ rule }) => rule);
  const ofClasses = ['class-allowed', 'class-has-provider', 'class-unique'];
  const ofPurposes = ['known-purpose', 'namespace-allowed', 'purpose-limit', 'purpose-sharing'];
  const ofRoom = ['capacity', 'networks-apart', 'request-fits', 'tenancy'];
  const ofUse = ['cluster-in-use', 'provider-in-use', 'purpose-in-use'];
  expect(new Set(found)).toEqual(new Set([...ofClasses, ...ofPurposes, ...ofRoom, ...ofUse]));
  expect(after.code).toBe(1);

  const kinds = 'namespaces,purposes,clusterproviders,clusterprofiles,clusters,clusterrequests,resourcesets';
  const dumped = await json(['audit', '-f', '-'], await succeeds(`get ${kinds} -A -o yaml --show-managed-fields`));
  expect(dumped.findings.map(({ source: _source, ...finding }) => finding)).toEqual(after.findings);
  expect((await berth(['explain', 'large', auditor])).stdout).toMatch(/default\/good +capacity .* 96 too much/);
});

test("-n, -A, -o and the context's namespace mean what they do to kubectl", async () => {
  await land.create(namespace('team'), request('team/odd', 'nothing'));
  const waiting = async (...flags) => (await json(['status', auditor, ...flags])).waiting.map(({ name }) => name);
  expect(await json(['status', auditor, '-n', 'team'])).toMatchObject({ clusters: [], waiting: [{ name: 'odd' }] });
  expect(await waiting('-n', 'team', '-A')).toEqual(expect.arrayContaining(['odd', 'large']));
  expect((await berth(['status', auditor, '-o', 'wide'])).stdout).toMatch(/USAGE +VERSION/);

  const report = load((await berth(['audit', auditor, '-n', 'team', '-o', 'yaml'])).stdout);
  expect(report.summary).toMatchObject({ violations: 1, clusters: 0, requests: 1 });
  expect(brief(report, 'violation')).toEqual(['known-purpose ClusterRequest odd']);

  const file = join(land.plane.dir, 'in-team.json');
  await writeFile(
    file,
    JSON.stringify({ contexts: [{ name: 'a', context: { cluster: 'a', user: 'a', namespace: 'team' } }] }),
  );
  const env = { KUBECONFIG: `${file}:${auditor.split('=')[1]}` };
  expect((await berth(['explain', 'odd'], { env })).stdout).toContain('team/odd');
});

test('status --watch prints each change, and ends at Ctrl-C', async () => {
  const watching = spawnBerth(['status', auditor, '-n', 'team', '--watch']);
  onTestFinished(() => void watching.child.kill());
  await expect.poll(() => watching.stdout).toContain('team/odd');
  await land.remove(ClusterRequests, 'team/odd');
  await expect.poll(() => watching.stdout).toMatch(/No request is waiting\.\n$/);
  watching.child.kill('SIGINT');
  expect([await watching.exited, watching.stderr]).toEqual([0, '']);
});

test('a pod on a taken node is found and explained', async () => {
  await land.create(tenantNamespace('tenant', 'w', 'Purpose'), namespace('plain'));
  await land.create(node('taken', { labels: { [NodeLabel.takenByPurpose]: 'w' } }));
  for (const name of ['tenant', 'plain']) {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: name, name: 'default' } };
    await land.create(account, pod(`${name}/app`, { nodeName: 'taken' }));
  }
  expect(brief(await json(['audit', auditor]))).toEqual(
    expect.arrayContaining(['intruding-pod Pod app', 'mixed-node Node taken']),
  );
  expect((await berth(['explain', 'pod', 'plain/app', auditor])).stdout).toMatch(
    /taken +node\(s\) serve another purpose/,
  );
});

test('reports appear once their CRDs do, follow the findings, and are not written again', async () => {
  let [passes, writes] = [0, 0];
  const client = {
    list(kind, options) {
      if (kind === Reports) passes++;
      return state.client.list(kind, options);
    },
    apply(...args) {
      writes++;
      return state.client.apply(...args);
    },
    delete: (...args) => state.client.delete(...args),
  };
  const twoMorePasses = (from = passes) => expect.poll(() => passes).toBeGreaterThan(from + 2);
  const leading = new AbortController();
  const running = continuousAudit(100)({ ...state, client }, leading.signal);
  try {
    await land.create(request('plain/odd', 'nothing'));
    await twoMorePasses();
    const input = await readFile(new URL('report-crds.yaml', import.meta.url), 'utf8');
    expect((await land.kubectl(['create', '-f', '-'], { input })).code).toBe(0);
    await expect
      .poll(() => land.get(Reports, 'plain/berth'))
      .toMatchObject({ summary: { fail: 1 }, results: [{ policy: 'known-purpose', resources: [{ name: 'odd' }] }] });
    await expect.poll(async () => (await land.get(ClusterReports, 'berth'))?.summary.fail).toBe(4);

    await twoMorePasses();
    const settled = writes;
    await twoMorePasses();
    expect(writes).toBe(settled);

    await land.remove(ClusterRequests, 'plain/odd');
    await expect.poll(() => land.get(Reports, 'plain/berth')).toBeUndefined();
  } finally {
    leading.abort();
    await running;
  }
});

test("a cluster with isolated tenants is audited without Berth's kinds, but not with only some", async () => {
  const audit = () => berth(['audit', auditor]);
  await succeeds('delete crd resourcesyncs.landscape.openmcp.cloud');
  await expect.poll(audit).toMatchObject({ code: 2, stderr: expect.stringContaining('not installed') });
  await land.patch(Purposes, 'leaving', { metadata: { finalizers: null } });
  await succeeds('delete crd purposes.landscape.openmcp.cloud');
  await expect.poll(audit).toMatchObject({ code: 0, stdout: expect.stringContaining('mixed-node') });
});
