import { pino } from 'pino';
import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest';
import { Namespaces } from '../../../src/api/core.ts';
import type { Kind, KubeObject } from '../../../src/api/meta.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import type { Connection } from '../../../src/kube/connection.ts';
import { createAuthority, issueCertificate, type KeyPair } from '../../../src/pki/certificates.ts';
import { ApiProxy } from '../../support/api-proxy.ts';
import { startTestPlane, type TestPlane } from '../../support/control-plane.ts';

export type ConfigMap = KubeObject & { data?: Record<string, string> };
export const ConfigMaps: Kind<ConfigMap> = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};

export let plane: TestPlane;
export let admin: KubeClient;
/** New for each test, as is `logged`. */
export let namespace: string;
export let logged: { level: number; msg: string; error?: string }[];
export const log = pino({ level: 'debug' }, { write: (line) => logged.push(JSON.parse(line)) });

let proxyAuthority: KeyPair;
let proxyServing: KeyPair;

export function useControlPlane(): void {
  let tests = 0;
  beforeAll(async () => {
    proxyAuthority = await createAuthority('proxy CA');
    const hosts = ['127.0.0.1'];
    proxyServing = await issueCertificate(proxyAuthority, { commonName: 'proxy', hosts, usages: ['server'] });
    plane = await startTestPlane();
    admin = new KubeClient({ server: plane.url, ca: plane.ca, ...plane.admin });
  });
  beforeEach(async () => {
    namespace = `test-${++tests}`;
    logged = [];
    await admin.create(Namespaces, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  });
  afterAll(async () => {
    await admin?.close();
    await plane?.stop();
  });
}

export function connect(connection: Connection): KubeClient {
  const client = new KubeClient(connection);
  onTestFinished(() => client.close());
  return client;
}

export async function throughProxy(prefix = ''): Promise<{ proxy: ApiProxy; client: KubeClient }> {
  const proxy = new ApiProxy(plane, proxyServing);
  onTestFinished(() => proxy.close());
  return { proxy, client: connect({ server: (await proxy.listen()) + prefix, ca: proxyAuthority.cert }) };
}

/** Aborted when the test ends, if not before. */
export function lifetime(): AbortController {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  return controller;
}

export function gate(): { opened: Promise<void>; open: () => void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const forever = () => new Promise(() => {});
export const ref = (name: string) => ({ namespace, name });
export const warnings = () => logged.filter(({ level }) => level >= 40);

export function configMap(name: string, data: Record<string, string> = {}, metadata: object = {}): ConfigMap {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, ...metadata }, data };
}

/** The token of a new service account, which has no rights. */
export async function newToken(name: string): Promise<string> {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  await admin.request('POST', path, { body: { metadata: { name } } });
  const answer = await admin.request('POST', `${path}/${name}/token`, { body: { spec: {} } });
  return (answer as { status: { token: string } }).status.token;
}

export const Crds: Kind<KubeObject & { spec: object; status?: { conditions?: { type: string; status: string }[] } }> = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

export function widgetCrd(spec: object = { type: 'object' }) {
  const group = `${namespace}.example.com`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  const kind: Kind = { apiVersion: `${group}/v1`, kind: 'Widget', plural: 'widgets', namespaced: false };
  const crd = {
    apiVersion: Crds.apiVersion,
    kind: Crds.kind,
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
  return { kind, crd };
}
