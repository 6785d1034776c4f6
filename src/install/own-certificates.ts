import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { Logger } from 'pino';
import { type Secret, Secrets, secretData, secretText } from '../api/core.ts';
import { BERTH } from '../api/install.ts';
import { headOf, keyOf } from '../api/meta.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { createAuthority, isDueForRenewal, issueCertificate } from '../pki/certificates.ts';
import { belongsTo, hostsOf, type Identity, problemWith } from '../pki/identity.ts';
import { Informer } from '../runtime/informer.ts';
import type { CertificateSource } from './certificate-source.ts';

/** One Secret holds the CA and the certificate, so that they change together. */
export const OWN_SECRET = 'berth-certificates';
const SERVING_DAYS = 90;

/** For `init`. Returns the CA. */
export async function ensureOwnCertificates(client: KubeClient, namespace: string, hosts: string[]): Promise<string> {
  const stored = await client.get(Secrets, { namespace, name: OWN_SECRET });
  return identityIn((await renewSecret(client, namespace, stored, hosts)) ?? stored).ca;
}

/** For `run`. An expired certificate is no obstacle here: this replica may be the one that has to renew it. */
export async function ownCertificates(
  client: KubeClient,
  namespace: string,
  log: Logger,
  signal: AbortSignal,
): Promise<CertificateSource> {
  const ref = { namespace, name: OWN_SECRET };
  const informer = new Informer(client, Secrets, { log, namespace, fieldSelector: `metadata.name=${OWN_SECRET}` });
  await informer.start(signal);
  const stored = (): Secret | undefined => informer.get(keyOf(ref));

  let offered = identityIn(stored());
  const problem = stored() ? problemWith(offered) : 'it does not exist';
  if (problem) throw new Error(`Cannot use Secret ${keyOf(ref)}: ${problem}. Run "berth init --certificates own".`);
  informer.onChange((secret) => {
    if (!problemWith(identityIn(secret))) offered = identityIn(secret);
  });

  return {
    get offered(): Identity {
      return offered;
    },
    follow: (following, changed) => void onAbort(following, informer.onChange(changed)),
    async renew(): Promise<void> {
      try {
        const renewed = await renewSecret(client, namespace, stored(), hostsOf(offered.cert));
        if (!renewed) return;
        log.info({ newAuthority: identityIn(renewed).ca !== offered.ca }, 'Issued a serving certificate');
        informer.absorb(renewed);
      } catch (error) {
        await informer.refresh(ref);
        throw error;
      }
    },
  };
}

/** Replaces whatever is missing, broken or due, and returns the Secret if it wrote one. */
async function renewSecret(
  client: KubeClient,
  namespace: string,
  stored: Secret | undefined,
  hosts: string[],
): Promise<Secret | undefined> {
  const serving = identityIn(stored);
  const known = { cert: serving.ca, key: (stored && secretText(stored, 'ca.key')) ?? '' };
  const keepsAuthority = belongsTo(known.cert, known.key) && !isDueForRenewal(known.cert);
  const isGood = !problemWith(serving) && !isDueForRenewal(serving.cert) && covers(serving.cert, hosts);
  if (keepsAuthority && isGood) return undefined;

  const authority = keepsAuthority ? known : await createAuthority('berth-ca');
  const request = { commonName: BERTH, hosts, days: SERVING_DAYS };
  const { cert, key } = await issueCertificate(authority, { ...request, usages: ['server', 'client'] });
  const data = secretData({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority.cert, 'ca.key': authority.key });
  return stored
    ? client.replace(Secrets, { ...stored, data })
    : client.create(Secrets, { ...headOf(Secrets, { namespace, name: OWN_SECRET }), type: 'kubernetes.io/tls', data });
}

function identityIn(secret: Secret | undefined): Identity {
  const text = (key: string): string => (secret && secretText(secret, key)) ?? '';
  return { cert: text('tls.crt'), key: text('tls.key'), ca: text('ca.crt') };
}

function covers(cert: string, hosts: string[]): boolean {
  const parsed = new X509Certificate(cert);
  return hosts.every((host) => (isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host)));
}
