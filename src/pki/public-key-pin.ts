import { createHash, X509Certificate } from 'node:crypto';

/** Names a certificate's key as RFC 7469 does, which is how kubeadm recognises a cluster's CA. */
export function publicKeyPin(pem: string): string {
  const key = new X509Certificate(pem).publicKey.export({ type: 'spki', format: 'der' });
  return `sha256:${createHash('sha256').update(key).digest('hex')}`;
}
