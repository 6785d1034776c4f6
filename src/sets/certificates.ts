import { X509Certificate } from 'node:crypto';
import { ConfigMaps, type Secret, Secrets, secretData, secretText } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import { headOf, keyOf, type Metadata } from '../api/meta.ts';
import type { Certificate } from '../api/resource-set.ts';
import { h8, uuid } from '../landscape/names.ts';
import { createAuthority, isDueForRenewal, issueCertificate, type KeyPair } from '../pki/certificates.ts';
import type { State } from '../state/state.ts';

/** On a kept key pair: a hash of the request and the authority that it was issued for. */
const ISSUED_FOR = `${BERTH_PREFIX}issued-for`;

type Platform = Pick<State, 'client' | 'secrets' | 'configMaps'>;

export interface Issued {
  /** For the set. It has no namespace unless the request gave one. */
  secret: Secret;
  fingerprint: string;
}

/**
 * The key pair for one of a set's `certificates`. It is kept in the cluster's own namespace, `home`, so that a repair
 * puts back the same one. It is issued anew when the request or the authority changes, and when it grows old.
 */
export async function certificateFor(
  request: Certificate,
  set: string,
  home: string,
  platform: Platform,
): Promise<Issued> {
  const { name, namespace, authority: authorityName, commonName, organizations, hosts, usages, days } = request;
  const authority = await authorityOf(authorityName, home, platform);
  const issuedFor = uuid(JSON.stringify([authority.cert, commonName, organizations, hosts, usages, days]));
  const ref = { namespace: home, name: `berth-certificate-${h8(set, namespace ?? '', name)}` };
  const kept = await platform.secrets.get(ref);
  let pair = kept?.metadata.annotations?.[ISSUED_FOR] === issuedFor ? pairIn(kept) : undefined;
  if (!pair || isDueForRenewal(pair.cert)) {
    pair = await issueCertificate(authority, request);
    const resourceVersion = kept?.metadata.resourceVersion;
    const secret = tlsSecret({ ...ref, resourceVersion, annotations: { [ISSUED_FOR]: issuedFor } }, pair, authority);
    await (kept ? platform.client.replace(Secrets, secret) : platform.client.create(Secrets, secret));
  }
  const fingerprint = new X509Certificate(pair.cert).fingerprint256.replaceAll(':', '').toLowerCase();
  return { secret: tlsSecret({ name, namespace }, pair, authority), fingerprint };
}

/**
 * Made on first use, and never replaced: whatever trusts it would stop working. A ConfigMap of the same name holds its
 * certificate, so that a Secret that was lost or changed is not taken for a new cluster's.
 */
export async function authorityOf(name: string, home: string, platform: Platform): Promise<KeyPair> {
  const { client, secrets, configMaps } = platform;
  const ref = { namespace: home, name: `berth-ca-${name}` };
  const [kept, record] = await Promise.all([secrets.get(ref), configMaps.get(ref)]);
  let pair = kept && pairIn(kept);
  if (record ? record.data?.['ca.crt'] !== pair?.cert : kept && !pair) {
    throw new Error(
      `Secret ${keyOf(ref)} no longer holds the cluster's CA. Restore it. For a new CA, which nothing trusts yet, delete it and the ConfigMap of that name`,
    );
  }
  if (!pair) {
    pair = await createAuthority(name);
    await client.create(Secrets, tlsSecret(ref, pair, pair));
  }
  if (!record) await client.create(ConfigMaps, { ...headOf(ConfigMaps, ref), data: { 'ca.crt': pair.cert } });
  return pair;
}

function pairIn(secret: Secret): KeyPair | undefined {
  const [cert, key] = [secretText(secret, 'tls.crt'), secretText(secret, 'tls.key')];
  return cert && key ? { cert, key } : undefined;
}

function tlsSecret(metadata: Metadata, { cert, key }: KeyPair, authority: KeyPair): Secret {
  const data = secretData({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority.cert });
  return { ...headOf(Secrets, metadata), type: 'kubernetes.io/tls', data };
}
