import 'reflect-metadata';
import { webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { Pkcs10CertificateRequestGenerator, SubjectAlternativeNameExtension } from '@peculiar/x509';

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** The PEM with which a kubelet asks for a serving certificate. A host may also be a name of another type. */
export async function servingRequest(subject: string, hosts: (string | object)[], extensions = []): Promise<string> {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const names = hosts.map((value) => (typeof value === 'string' ? { type: isIP(value) ? 'ip' : 'dns', value } : value));
  const request = await Pkcs10CertificateRequestGenerator.create({
    name: subject,
    keys,
    signingAlgorithm: algorithm,
    extensions: [new SubjectAlternativeNameExtension(names), ...extensions],
  });
  return request.toString('pem');
}
