import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rename, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { bundlesOf, REGISTRATION_KINDS, secretsOf } from '../../src/install/registrations.ts';
import { createAuthority, issueCertificate, type KeyPair } from '../../src/pki/certificates.ts';
import type { Identity } from '../../src/pki/identity.ts';
import type { TestLandscape } from './landscape.ts';

/** A serving certificate for loopback, by default from a new CA. */
export async function newIdentity({ authority, days }: { authority?: KeyPair; days?: number } = {}): Promise<Identity> {
  const issuer = authority ?? (await createAuthority('berth-ca'));
  const request = { commonName: 'berth', hosts: ['127.0.0.1', 'berth.berth-system.svc'], days };
  return { ...(await issueCertificate(issuer, { ...request, usages: ['server', 'client'] })), ca: issuer.cert };
}

/** Writes the files as the kubelet writes a Secret: into a new folder, to which one symlink is then moved. */
export async function mount(dir: string, { cert, key, ca }: Record<keyof Identity, string | Buffer>): Promise<string> {
  await mkdir(dir, { recursive: true });
  const version = await mkdtemp(join(dir, '..version-'));
  const files = Object.entries({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': ca });
  const link = async (target: string, name: string) => {
    await symlink(target, join(dir, '..next'));
    await rename(join(dir, '..next'), join(dir, name));
  };
  for (const [name, content] of files) await writeFile(join(version, name), content);
  await link(version, '..data');
  for (const [name] of files) await link(join('..data', name), name);
  return dir;
}

/** The certificate that a new connection gets. */
export async function servedAt(port: number): Promise<string> {
  const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { raw } = socket.getPeerCertificate();
  socket.destroy();
  return new X509Certificate(raw).toString();
}

export const storedRegistrations = (land: TestLandscape) =>
  Promise.all(REGISTRATION_KINDS.map((kind) => land.get(kind, 'berth')));

/** The CAs of each distinct `caBundle`. */
export const registeredBundles = async (land: TestLandscape) => bundlesOf(await storedRegistrations(land));

/** The path at which the API server calls `/mutate` or `/validate` just now. */
export const registeredPath = async (land: TestLandscape, route: string) =>
  `${route}/${secretsOf(await storedRegistrations(land))[0]}`;
