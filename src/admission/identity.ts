import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PeerCertificate } from 'node:tls';
import { messageOf } from '../kube/errors.ts';

/** The certificate that every replica serves, and shows to the others as a client. All in PEM. */
export interface Identity {
  cert: string;
  key: string;
  ca: string;
}

export async function loadIdentity(dir: string): Promise<Identity> {
  const read = (file: string): Promise<string> => readFile(join(dir, file), 'utf8');
  try {
    return { cert: await read('tls.crt'), key: await read('tls.key'), ca: await read('ca.crt') };
  } catch (error) {
    throw new Error(
      `Cannot read the serving certificate (${messageOf(error)}). --cert-dir must hold tls.crt, tls.key and ca.crt; "berth init --webhook-url URL --out DIR" writes them.`,
    );
  }
}

/** Replicas are dialled by address, so a peer is known by having one of our own names. A shared CA is not enough. */
export function isReplica(identity: Identity, peer: PeerCertificate): boolean {
  const ours = new X509Certificate(identity.cert).subjectAltName?.split(', ') ?? [];
  return peer.subjectaltname?.split(', ').some((name) => ours.includes(name)) ?? false;
}
