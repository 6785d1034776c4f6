import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { pino } from 'pino';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { mountedCertificates } from '../../src/install/certificate-source.ts';
import { certificatesIn } from '../../src/pki/identity.ts';
import { mount, newIdentity } from '../support/certificates.ts';

const dir = await mkdtemp(join(tmpdir(), 'berth-mounted-'));
afterAll(() => rm(dir, { recursive: true }));

const [good, other] = [await newIdentity(), await newIdentity()];
const lines: string[] = [];
const load = async (files) =>
  mountedCertificates(await mount(dir, files), pino({}, { write: (line) => lines.push(line) }));

test.each([
  ['an empty certificate', { cert: '' }, 'tls.crt holds no PEM certificate'],
  ['UTF-16', { cert: Buffer.from(good.cert, 'utf16le') }, 'tls.crt holds no PEM certificate'],
  ['base64 that was not decoded', { ca: btoa(good.ca) }, 'ca.crt holds no PEM certificate'],
  ['another key', { key: other.key }, 'tls.key is not the unencrypted PEM key of tls.crt'],
  ['another CA', { ca: other.ca }, 'no certificate in ca.crt has signed tls.crt'],
  ['an expired certificate', await newIdentity({ days: -0.001 }), 'tls.crt expired at 20'],
])('names %s', (_name, files, cause) => expect(load({ ...good, ...files })).rejects.toThrow(cause));

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text) => `\uFEFF${text}`],
  ['no last newline', (text) => text.trimEnd()],
  ['text before it', (text) => `Bag Attributes\n  friendlyName: berth\n${text}`],
])('reads files with %s', async (_name, saved) => {
  const { offered } = await load({ cert: saved(good.cert), key: saved(good.key), ca: saved(good.ca) });
  expect([offered.cert, certificatesIn(offered.ca)]).toEqual([good.cert, [good.ca]]);
  expect(() => createSecureContext(offered)).not.toThrow();
});

test('keeps the last good files through bad ones, and says so once', async () => {
  const source = await load(good);
  const following = new AbortController();
  onTestFinished(() => following.abort());
  source.follow(following.signal, () => {});
  await mount(dir, { ...other, key: good.key });
  await expect.poll(() => lines.join(), { timeout: 20_000 }).toContain('The last good one stays in use');
  expect(source.offered).toEqual(good);
  await mount(dir, other);
  await expect.poll(() => source.offered, { timeout: 20_000 }).toEqual(other);
  expect(lines).toHaveLength(1);
});
