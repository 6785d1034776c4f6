import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { renderKubeconfig } from '../../../../src/documents/kubeconfig.ts';
import { KubeClient } from '../../../../src/kube/client.ts';
import { Discovery } from '../../../../src/kube/discovery.ts';
import { waitUntil } from '../../../../src/kube/wait.ts';
import { createAuthority, issueCertificate } from '../../../../src/pki/certificates.ts';
import { ApiProxy } from '../../../support/api-proxy.ts';
import { berth } from '../../../support/berth.ts';
import { startTestPlane, type TestPlane } from '../../../support/control-plane.ts';
import { homeOf } from '../../../support/foreign-provider.ts';
import { type Replica, startLandscape, type TestLandscape } from '../../../support/landscape.ts';
import { cluster, provider, purpose } from '../../../support/objects.ts';

export const UNINSTALL = 'landscape.openmcp.cloud/uninstall';
/** Its writes pass no webhook. */
export const AS_BERTH = '--as=system:serviceaccount:berth-system:berth';
export const SETS = '/apis/landscape.openmcp.cloud/v1alpha1/resourcesets';
export const SYNC = `/apis/landscape.openmcp.cloud/v1alpha1/namespaces/${homeOf('shop')}/resourcesyncs/shop`;

export let landscape: TestLandscape;
/** The user cluster, which is the Cluster `default/shop`. Berth reaches it through `proxy`. */
export let shop: TestPlane;
export let proxy: ApiProxy;
export let replica: Replica | undefined;
let inShop: { client: KubeClient; discovery: Discovery };

export function useFleet(): void {
  beforeAll(async () => {
    [landscape, shop] = await Promise.all([startLandscape(), startTestPlane({ controllerManager: true })]);
    const client = new KubeClient({ server: shop.url, ca: shop.ca, ...shop.admin });
    inShop = { client, discovery: new Discovery(client) };
    const authority = await createAuthority('proxy CA');
    const serving = await issueCertificate(authority, { commonName: 'it', hosts: ['127.0.0.1'], usages: ['server'] });
    proxy = Object.assign(new ApiProxy(shop, serving), { keepsTokens: true });
    const server = await proxy.listen();
    const kubeconfig = renderKubeconfig({ name: 'shop', server, ca: authority.cert, user: shop.admin });
    await startBerth();
    await landscape.create(
      provider('existing', { builtIn: 'existing' }),
      purpose('workload'),
      object('v1', 'Secret', 'shop', { stringData: { kubeconfig } }, { namespace: 'default' }),
      cluster('shop', { class: 'existing', purposes: ['workload'], clusterConfigs: [{ name: 'shop' }] }),
    );
    await apply(set('base', { mode: 'Required', resources: [configMap('base')] }));
    await waitUntil('shop is stocked', () => user.has(configMap('base')));
  });
  afterEach(async () => {
    setReachable(true);
    await startBerth();
  });
  afterAll(async () => {
    await Promise.all([landscape?.stop(), inShop?.client.close()]);
    proxy?.close();
    await shop?.stop();
  });
}

export async function startBerth(options = {}): Promise<void> {
  const controllers = ['sync', 'scheduler', 'accessrequest', 'existing'];
  replica ??= await landscape.startReplica({ controllers, ...options });
}

export async function stopBerth(): Promise<void> {
  await replica?.stop();
  replica = undefined;
}

/** Stops Berth and removes its registrations, as in an outage, and puts both back after `work`. */
export async function whileBerthIsDown(work: () => Promise<unknown>): Promise<void> {
  await stopBerth();
  await landscape.kubectl(['delete', 'validatingwebhookconfiguration,mutatingwebhookconfiguration', 'berth']);
  await work().finally(() => landscape.init());
  await startBerth();
}

export function setReachable(isReachable: boolean): void {
  proxy.before = (call) => isReachable || call.refuse(503, 'ServiceUnavailable');
  if (!isReachable) proxy.endWatches();
}

export const object = (apiVersion, kind, name, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...rest,
});

export const configMap = (name, data = { key: 'value' }, metadata = {}) =>
  object('v1', 'ConfigMap', name, { data }, metadata);

export const deployment = (name, spec = {}) =>
  object('apps/v1', 'Deployment', name, {
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image: 'example.com/app' }] },
      },
      ...spec,
    },
  });

/** An Addon that `shop` gets, unless `spec` says otherwise. */
export const set = (name, spec, confirmation?: string) =>
  object(
    'landscape.openmcp.cloud/v1alpha1',
    'ResourceSet',
    name,
    { spec: { clusters: { purposes: ['workload'] }, mode: 'Addon', enabledByDefault: true, ...spec } },
    confirmation ? { annotations: { [UNINSTALL]: confirmation } } : {},
  );

export const confirmationIn = (refusal: unknown) => /uninstall: "(\w+)"\s*$/.exec(String(refusal))?.[1];

export const status = async () => (await landscape.admin.request('GET', SYNC).catch(() => ({}))).status;

/** Waits for sync's report on the set as it is now, and returns its messages. */
export async function until(name: string, state: string): Promise<string[]> {
  const { generation } = (await landscape.admin.request('GET', `${SETS}/${name}`)).metadata;
  const report = async () => (await status())?.userCluster?.sets?.find((one) => one.name === name);
  await expect.poll(report).toMatchObject({ state, generation });
  return (await report()).messages;
}

export async function apply(...objects): Promise<void> {
  const { code, stderr } = await landscape.run('apply', objects);
  expect(code, stderr).toBe(0);
}

export async function install(...sets): Promise<void> {
  await apply(...sets);
  for (const { metadata } of sets) await until(metadata.name, 'Applied');
}

/** Deletes sets as the refusal says. */
export async function uninstall(...names: string[]): Promise<void> {
  await landscape.kubectl(['annotate', '--overwrite', 'resourceset', ...names, `${UNINSTALL}=all`]);
  expect(await landscape.kubectl(['delete', 'resourceset', ...names])).toMatchObject({ code: 0 });
}

export const inventoryOf = async (name: string) =>
  (await status()).userCluster.inventory.filter((entry) => entry.set === name);

export const cli = (...args: string[]) => berth([...args, `--kubeconfig=${landscape.plane.kubeconfig}`]);

/** The audit's `left-behind` findings, in words. */
export async function leftBehind(): Promise<string> {
  const { findings } = JSON.parse((await cli('audit', '-o', 'json')).stdout);
  return findings
    .flatMap(({ rule, message, advice }) => (rule === 'left-behind' ? `${message}. ${advice}` : []))
    .join('\n');
}

/** Waits until sync has either deleted the set's objects or decided not to. */
export const untilDealtWith = (name: string) =>
  expect.poll(async () => (await inventoryOf(name)).filter((entry) => !entry.leftBehind)).toEqual([]);

const at = async (manifest) => [
  await inShop.discovery.kindOf(manifest),
  { namespace: 'default', ...manifest.metadata },
];

/** What the user cluster's administrator does with the object that a manifest names. */
export const user = {
  get: async (manifest) => inShop.client.get(...(await at(manifest))),
  has: async (manifest) => {
    const live = await user.get(manifest);
    return Boolean(live && !live.metadata.deletionTimestamp);
  },
  patch: async (manifest, patch) => inShop.client.patch(...(await at(manifest)), patch),
  delete: async (manifest) => inShop.client.delete(...(await at(manifest))),
  async create(manifest) {
    const [kind, metadata] = await at(manifest);
    return inShop.client.create(kind, { ...manifest, metadata });
  },
  async apply(manifest, fieldManager: string) {
    const [kind, metadata] = await at(manifest);
    return inShop.client.apply(kind, { ...manifest, metadata }, { fieldManager });
  },
};

/** Once sync has repaired a change made after this was called, it has looked at everything before it. */
export async function catchUp(): Promise<void> {
  await user.patch(configMap('base'), { data: { key: 'probe' } });
  await expect.poll(async () => (await user.get(configMap('base'))).data.key).toBe('value');
}
