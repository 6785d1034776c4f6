import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { createAuthority } from '../../../src/pki/certificates.ts';
import { ensureAuthority, writeKeyPair } from '../../../src/pki/store.ts';

let dir: string;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'berth-pki-'));
});
afterEach(() => rmSync(dir, { recursive: true }));

test('an authority is created once and then loaded', async () => {
  const created = await ensureAuthority(join(dir, 'new'), 'ca', 'test');
  expect(await ensureAuthority(join(dir, 'new'), 'ca', 'test')).toEqual(created);
});

test('a key is private even where a readable file was', async () => {
  writeFileSync(join(dir, 'tls.key'), '', { mode: 0o644 });
  const { keyFile } = await writeKeyPair(dir, 'tls', await createAuthority('test'));
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
});

test.each([
  ['missing', (path: string) => rmSync(path)],
  ['damaged', (path: string) => writeFileSync(path, 'x')],
  ['foreign', async (path: string) => writeFileSync(path, (await createAuthority('other')).key)],
])('an authority with a %s key is not silently replaced', async (_, damage) => {
  await ensureAuthority(dir, 'ca', 'test');
  await damage(join(dir, 'ca.key'));
  await expect(ensureAuthority(dir, 'ca', 'test')).rejects.toThrow(/ca\.crt with .*ca\.key: .*Restore both/);
});
