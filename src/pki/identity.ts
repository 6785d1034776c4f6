import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { KeyPair } from './certificates.ts';

/** The certificate that every replica serves, and shows to the others as a client, with the CAs to trust. All in PEM. */
export interface Identity extends KeyPair {
  ca: string;
}

/** An identity that is replaced while the process runs. */
export interface LiveIdentity {
  readonly current: Identity;
  onChange(listener: () => void): void;
}

/** Each certificate in a PEM text, in one spelling. What does not parse is left out, as Go leaves it out of a bundle. */
export function certificatesIn(text: string): string[] {
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => {
    try {
      return new X509Certificate(block).toString();
    } catch {
      return [];
    }
  });
}

/** Whether a certificate, which its intermediates may follow, leads to one of `authorities`. */
export function isTrustedBy(authorities: string[], cert: string): boolean {
  const chain = certificatesIn(cert).map((pem) => new X509Certificate(pem));
  return authorities.some((pem) => {
    const authority = new X509Certificate(pem);
    return chain.some((link) => link.raw.equals(authority.raw) || link.verify(authority.publicKey));
  });
}

export function expiryOf(cert: string): Date {
  return new Date(new X509Certificate(cert).validTo);
}

export function hasExpired(cert: string): boolean {
  return expiryOf(cert).getTime() < Date.now();
}

/** The DNS names and IP addresses of a certificate that Berth issued. */
export function hostsOf(cert: string): string[] {
  const names = new X509Certificate(cert).subjectAltName?.split(', ') ?? [];
  return names.map((name) => name.slice(name.indexOf(':') + 1));
}

/** Why these are no usable `tls.crt`, `tls.key` and `ca.crt`. Their age is not judged. */
export function problemWith({ cert, key, ca }: Identity): string | undefined {
  const [leaf] = certificatesIn(cert);
  if (!leaf) return 'tls.crt holds no PEM certificate';
  if (!belongsTo(leaf, key)) return 'tls.key is not the unencrypted PEM key of tls.crt';
  const authorities = certificatesIn(ca);
  if (authorities.length === 0) return 'ca.crt holds no PEM certificate';
  return isTrustedBy(authorities, cert) ? undefined : 'no certificate in ca.crt has signed tls.crt';
}

export function belongsTo(cert: string, key: string): boolean {
  try {
    return new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** The three files as they are, unchecked. */
export async function readIdentity(dir: string): Promise<Identity> {
  const read = (file: string): Promise<string> => readFile(join(dir, file), 'utf8');
  return { cert: await read('tls.crt'), key: await read('tls.key'), ca: await read('ca.crt') };
}
