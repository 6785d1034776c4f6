import { join } from 'node:path';
import { type CertificateRequest, issueCertificate, type KeyPair } from '../pki/certificates.ts';
import { ensureAuthority, type KeyPairFiles, keyPairFiles, writeKeyPair } from '../pki/store.ts';

type Stored = KeyPair & KeyPairFiles;

/** Everything with which the parts of a control plane prove who they are. */
export interface Credentials {
  ca: Stored;
  apiServer: Stored;
  kubeletClient: Stored;
  admin: Stored;
  controllerManager: Stored;
  frontProxyCa: Stored;
  frontProxyClient: Stored;
  /** The key signs tokens. The certificate only carries the public key that checks them. */
  serviceAccounts: Stored;
}

export const FRONT_PROXY_USER = 'front-proxy-client';
const LOOPBACK = ['127.0.0.1', 'localhost'];

/**
 * Keeps the authorities in `dir/pki` and issues every other certificate anew.
 * The front proxy has its own authority: the cluster's also signs users' CSRs, and no such certificate may speak for
 * another user.
 */
export async function prepareCredentials(dir: string, name: string): Promise<Credentials> {
  const pki = join(dir, 'pki');
  const authority = async (file: string): Promise<Stored> => ({
    // A common name holds 64 characters at most.
    ...(await ensureAuthority(pki, file, `${name.slice(0, 40)} ${file}`)),
    ...keyPairFiles(pki, file),
  });
  const leaf = async (issuer: KeyPair, file: string, request: CertificateRequest): Promise<Stored> => {
    const pair = await issueCertificate(issuer, request);
    return { ...pair, ...(await writeKeyPair(pki, file, pair)) };
  };

  const ca = await authority('ca');
  const frontProxyCa = await authority('front-proxy-ca');
  return {
    ca,
    apiServer: await leaf(ca, 'apiserver', { commonName: 'kube-apiserver', hosts: LOOPBACK, usages: ['server'] }),
    kubeletClient: await leaf(ca, 'kubelet-client', client('kube-apiserver-kubelet-client', 'system:masters')),
    admin: await leaf(ca, 'admin', client('admin', 'system:masters')),
    controllerManager: await leaf(ca, 'controller-manager', client('system:kube-controller-manager')),
    frontProxyCa,
    frontProxyClient: await leaf(frontProxyCa, 'front-proxy-client', client(FRONT_PROXY_USER)),
    serviceAccounts: await authority('service-accounts'),
  };
}

function client(commonName: string, ...organizations: string[]): CertificateRequest {
  return { commonName, organizations, usages: ['client'] };
}
