import { X509Certificate } from 'node:crypto';
import type { PeerCertificate } from 'node:tls';
import type { Identity } from '../pki/identity.ts';

/** Replicas are dialled by address, so a peer is known by having one of our own names. A shared CA is not enough. */
export function isReplica(identity: Identity, peer: PeerCertificate): boolean {
  const ours = new X509Certificate(identity.cert).subjectAltName?.split(', ') ?? [];
  return peer.subjectaltname?.split(', ').some((name) => ours.includes(name)) ?? false;
}
