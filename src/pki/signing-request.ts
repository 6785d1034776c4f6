import type { RequestedNames } from '../api/signing-request.ts';
import * as x509 from './x509.ts';

const ONE_BLOCK = /^-----BEGIN CERTIFICATE REQUEST-----\r?\n([\w+/=\r\n]+)-----END CERTIFICATE REQUEST-----\s*$/;

/**
 * Reads a PKCS #10 request in PEM. Undefined unless it is as plain as a kubelet's, with DNS names and IP addresses as
 * its only extension: of anything else, the signer's parser might read more than this one.
 */
export function requestedNames(pem: string): RequestedNames | undefined {
  try {
    const request = new x509.Pkcs10CertificateRequest(Buffer.from(ONE_BLOCK.exec(pem)?.[1] ?? '', 'base64'));
    const [extension, ...more] = request.extensions;
    if (request.attributes.length > 1 || more.length > 0) return undefined;
    if (!(extension instanceof x509.SubjectAlternativeNameExtension)) return undefined;
    const names = extension.names.items;
    if (names.some(({ type }) => type !== 'dns' && type !== 'ip')) return undefined;
    const subject = request.subjectName
      .toJSON()
      .flatMap(Object.entries<string[]>)
      .flatMap(([type, values]) => values.map((value) => `${type}=${value}`));
    return { subject, hosts: names.map(({ value }) => value) };
  } catch {
    return undefined;
  }
}
