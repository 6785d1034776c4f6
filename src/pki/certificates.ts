import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from './x509.ts';

/** A certificate and its private key, both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface CertificateRequest {
  commonName: string;
  /** Kubernetes reads these as a client's groups. */
  organizations?: string[];
  /** DNS names and IP addresses. */
  hosts?: string[];
  usages: ('server' | 'client')[];
  /** Defaults to 365. */
  days?: number;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const AUTHORITY_DAYS = 3650;
const DAY_MS = 86_400_000;
/** A peer whose clock runs a little behind must still accept a new certificate. */
const BACKDATE_MS = 5 * 60_000;

export async function createAuthority(commonName: string): Promise<KeyPair> {
  const keys = await generateKeys();
  const { digitalSignature, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: new x509.Name(distinguishedName(commonName)),
    keys,
    signingAlgorithm: ALGORITHM,
    ...validFor(AUTHORITY_DAYS),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(digitalSignature | keyCertSign | cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return toPem(certificate, keys.privateKey);
}

/** Issues a certificate for a new key. The authority's key must be ECDSA P-256, as `createAuthority` makes it. */
export async function issueCertificate(authority: KeyPair, request: CertificateRequest): Promise<KeyPair> {
  const { commonName, organizations, hosts = [], usages, days = 365 } = request;
  const issuer = new x509.X509Certificate(authority.cert);
  const keys = await generateKeys();
  const names = hosts.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value }));
  const certificate = await x509.X509CertificateGenerator.create({
    subject: new x509.Name(distinguishedName(commonName, organizations)),
    issuer: issuer.subjectName,
    publicKey: keys.publicKey,
    signingKey: await importSigningKey(authority.key),
    signingAlgorithm: ALGORITHM,
    ...validFor(days),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension(usages.map((usage) => x509.ExtendedKeyUsage[`${usage}Auth`])),
      // Without it, OpenSSL takes a certificate with its authority's name for a self-signed one.
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  return toPem(certificate, keys.privateKey);
}

/** True once two thirds of the certificate's life have passed, as in cert-manager. */
export function isDueForRenewal(cert: string, now: Date = new Date()): boolean {
  const { validFrom, validTo } = new X509Certificate(cert);
  const [start, end] = [Date.parse(validFrom), Date.parse(validTo)];
  return now.getTime() >= end - (end - start) / 3;
}

/** Values are typed, because the library reads quotes, backslashes and `#` in a plain string as RFC 4514 syntax. */
function distinguishedName(commonName: string, organizations: string[] = []): x509.JsonNameParams {
  return [...organizations.map((utf8String) => ({ O: [{ utf8String }] })), { CN: [{ utf8String: commonName }] }];
}

function validFor(days: number): { notBefore: Date; notAfter: Date } {
  const now = Date.now();
  return { notBefore: new Date(now - BACKDATE_MS), notAfter: new Date(now + days * DAY_MS) };
}

function generateKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function importSigningKey(pem: string): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(pem).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']);
}

function toPem(certificate: x509.X509Certificate, key: webcrypto.CryptoKey): KeyPair {
  return {
    cert: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
