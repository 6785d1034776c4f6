import { createPrivateKey, X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile } from '../documents/writer.ts';
import { createAuthority, type KeyPair } from './certificates.ts';

/** The paths of a stored key pair. */
export interface KeyPairFiles {
  certFile: string;
  keyFile: string;
}

export function keyPairFiles(dir: string, name: string): KeyPairFiles {
  return { certFile: join(dir, `${name}.crt`), keyFile: join(dir, `${name}.key`) };
}

/** Loads `name.crt` and `name.key`, or creates them. The caller must be the only writer of these files. */
export async function ensureAuthority(dir: string, name: string, commonName: string): Promise<KeyPair> {
  const files = keyPairFiles(dir, name);
  if (existsSync(files.certFile)) return readKeyPair(files);
  const authority = await createAuthority(commonName);
  await writeKeyPair(dir, name, authority);
  return authority;
}

/** Writes `name.key` (mode 0600) and then `name.crt`, so a first write cut short leaves no certificate without a key. */
export async function writeKeyPair(dir: string, name: string, pair: KeyPair): Promise<KeyPairFiles> {
  const files = keyPairFiles(dir, name);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await replaceFile(files.keyFile, pair.key, 0o600);
  await replaceFile(files.certFile, pair.cert, 0o644);
  return files;
}

async function readKeyPair({ certFile, keyFile }: KeyPairFiles): Promise<KeyPair> {
  try {
    const [cert, key] = await Promise.all([readFile(certFile, 'utf8'), readFile(keyFile, 'utf8')]);
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) throw new Error('they do not match');
    return { cert, key };
  } catch (cause) {
    throw new Error(
      `cannot use ${certFile} with ${keyFile}: ${(cause as Error).message}. Restore both, or delete both for a new authority`,
      { cause },
    );
  }
}
