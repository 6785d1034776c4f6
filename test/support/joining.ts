import 'reflect-metadata';
import { createHash, createHmac, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { Pkcs10CertificateRequestGenerator } from '@peculiar/x509';
import { load } from 'js-yaml';
import { expect, onTestFinished } from 'vitest';
import { ConfigMaps } from '../../src/api/core.ts';
import { Nodes } from '../../src/api/nodes.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { objectOf } from './objects.ts';

const CSRS = '/apis/certificates.k8s.io/v1/certificatesigningrequests';

/** Does what `kubeadm join` and then the kubelet do with the printed line, up to registering the Node. */
export async function joinAs(name: string, printed: string, ca: string) {
  const [, endpoint, token, hash] =
    /^kubeadm join (\S+) --token (\S+) --discovery-token-ca-cert-hash sha256:(\S+)$/m.exec(printed);
  function clientWith(credentials) {
    const client = new KubeClient({ server: `https://${endpoint}`, ca, ...credentials });
    onTestFinished(() => client.close());
    return client;
  }

  const [id, secret] = token.split('.');
  const anonymous = clientWith({});
  const info = async () => (await anonymous.get(ConfigMaps, { namespace: 'kube-public', name: 'cluster-info' })).data;
  await expect.poll(info).toHaveProperty(`jws-kubeconfig-${id}`);
  const { kubeconfig, [`jws-kubeconfig-${id}`]: jws } = await info();
  const [header, , signature] = jws.split('.');
  const signed = `${header}.${Buffer.from(kubeconfig).toString('base64url')}`;
  expect(signature).toBe(createHmac('sha256', secret).update(signed).digest('base64url'));
  const { publicKey } = new X509Certificate(atob(load(kubeconfig).clusters[0].cluster['certificate-authority-data']));
  expect(
    createHash('sha256')
      .update(publicKey.export({ type: 'spki', format: 'der' }))
      .digest('hex'),
  ).toBe(hash);

  const joining = clientWith({ token });
  const read = (config) => joining.get(ConfigMaps, { namespace: 'kube-system', name: config });
  await expect.poll(() => read('kubelet-config')).toHaveProperty('data.kubelet');
  expect(await read('kubeadm-config')).toHaveProperty('data.ClusterConfiguration');
  await expect(read('coredns')).rejects.toMatchObject({ status: 403 });

  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const subject = `O=system:nodes, CN=system:node:${name}`;
  const csr = await Pkcs10CertificateRequestGenerator.create({ name: subject, keys, signingAlgorithm: algorithm });
  const spec = {
    request: btoa(csr.toString('pem')),
    signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
    usages: ['digital signature', 'client auth'],
  };
  await joining.request('POST', CSRS, { body: { metadata: { name }, spec } });
  const certificate = async () => (await joining.request('GET', `${CSRS}/${name}`)).status?.certificate;
  await expect.poll(certificate).toBeDefined();

  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return clientWith({ cert: atob(await certificate()), key }).create(Nodes, objectOf(Nodes, name));
}
