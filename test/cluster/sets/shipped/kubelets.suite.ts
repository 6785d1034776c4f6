import { X509Certificate } from 'node:crypto';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { servingRequest } from '../../../support/signing-requests.ts';
import type { Fixture } from './fixture.ts';

export function kubeletSuite(fixture: Fixture) {
  const kubectl = (command: string, input?: object) => fixture.shop.kubectl(command.split(' '), JSON.stringify(input));
  const asNode = (name: string) => `--as=system:node:${name} --as-group=system:nodes`;
  const certificateOf = async (name: string) => (await fixture.shop.get(`csr/${name}`)).status.certificate;
  const eventsOn = async (name: string) =>
    (await kubectl(`get events --field-selector=involvedObject.name=${name}`)).stdout;

  async function register(name: string, ...addresses: string[]) {
    const status = { addresses: addresses.map((address) => ({ type: 'InternalIP', address })) };
    const node = { apiVersion: 'v1', kind: 'Node', metadata: { name }, status };
    expect((await kubectl(`create ${asNode(name)} --validate=false -f -`, node)).stderr).toBe('');
  }

  async function ask(name: string, node: string, hosts: string[], who = asNode(node)) {
    const spec = {
      request: btoa(await servingRequest(`O=system:nodes, CN=system:node:${node}`, hosts)),
      signerName: 'kubernetes.io/kubelet-serving',
      usages: ['digital signature', 'server auth'],
    };
    const request = {
      apiVersion: 'certificates.k8s.io/v1',
      kind: 'CertificateSigningRequest',
      metadata: { name },
      spec,
    };
    expect((await kubectl(`create ${who} --validate=false -f -`, request)).stderr).toBe('');
  }

  test("a node gets a serving certificate from the cluster's CA, once it has registered", async () => {
    const { kubelet } = (await fixture.shop.get('-n kube-system configmap/kubelet-config')).data;
    expect(load(kubelet).serverTLSBootstrap).toBe(true);
    await ask('sound', 'one', ['one', '192.0.2.1']);
    await expect.poll(() => eventsOn('sound')).toContain('there is no Node one');
    await register('one', 'one', '192.0.2.1');
    await expect.poll(() => certificateOf('sound')).toBeDefined();
    const certificate = new X509Certificate(atob(await certificateOf('sound')));
    expect(certificate.checkIP('192.0.2.1')).toBeDefined();
    expect(certificate.verify(new X509Certificate(fixture.shop.connection.ca).publicKey)).toBe(true);
  });

  test('it gets none for the API server or another node, and a bootstrap token gets none at all', async () => {
    await register('two', '192.0.2.2', '192.0.2.1', '127.0.0.1');
    await ask('as-server', 'two', ['127.0.0.1']);
    await ask('as-neighbour', 'two', ['192.0.2.1']);
    await ask('by-token', 'two', ['192.0.2.2'], '--as=system:bootstrap:abc123 --as-group=system:bootstrappers');
    for (const [name, objection] of [
      ['as-server', '127.0.0.1 is an address of the API server'],
      ['as-neighbour', '192.0.2.1 is an address of Node one'],
      ['by-token', 'system:bootstrap:abc123 is not a node'],
    ]) {
      await expect.poll(() => eventsOn(name)).toContain(objection);
      expect((await fixture.shop.get(`csr/${name}`)).status).toEqual({});
    }
  });

  test('metrics-server verifies kubelets, and the API server is told to verify metrics-server', async () => {
    const { get } = fixture.shop;
    const { containers } = (await get('-n kube-system deployment/metrics-server')).spec.template.spec;
    expect(containers[0].args).not.toContain('--kubelet-insecure-tls');
    const apiService = () => get('apiservice/v1beta1.metrics.k8s.io');
    await expect.poll(apiService).toBeDefined();
    const { insecureSkipTLSVerify, caBundle } = (await apiService()).spec;
    expect(insecureSkipTLSVerify).toBeUndefined();
    const served = new X509Certificate(atob((await get('-n kube-system secret/metrics-server-tls')).data['tls.crt']));
    expect(served.checkHost('metrics-server.kube-system.svc')).toBeDefined();
    expect(served.verify(new X509Certificate(atob(caBundle)).publicKey)).toBe(true);
  });
}
