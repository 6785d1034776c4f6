import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createAuthority, issueCertificate } from '../../src/pki/certificates.ts';
import { berth } from '../support/berth.ts';

const MANIFEST = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: app}\n';
const SHA256 = createHash('sha256').update(MANIFEST).digest('hex');
const SLOW = { timeout: 60_000 };

let server: Server;
let dir: string;
let host: string;

function* forever() {
  for (;;) yield '#'.repeat(65_536);
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'berth-download-'));
  const authority = await createAuthority('downloads');
  await writeFile(join(dir, 'ca.crt'), authority.cert);
  const pair = await issueCertificate(authority, { commonName: 'files', hosts: ['127.0.0.1'], usages: ['server'] });
  server = createServer(pair, ({ url }, response) => {
    const redirects = { '/moved': '/app.yaml', '/plain': `http://${host}/app.yaml`, '/loop': '/loop' };
    const [path] = url.split('?');
    if (redirects[path]) response.writeHead(302, { location: redirects[path] }).end();
    else if (path === '/app.yaml') response.end(MANIFEST);
    else if (path === '/page') response.writeHead(200, { 'content-type': 'text/html' }).end('<html>');
    else if (path === '/endless') Readable.from(forever()).pipe(response);
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  host = `127.0.0.1:${server.address().port}`;
});

afterAll(async () => {
  server.closeAllConnections();
  server.close();
  await rm(dir, { recursive: true });
});

function dryRun(url, flags = [], trusted = true) {
  const env = { no_proxy: '*', NODE_EXTRA_CA_CERTS: trusted ? join(dir, 'ca.crt') : undefined };
  return berth(['addon', 'import', 'app', url.replace('HOST', host), '--dry-run', '-o', 'json', ...flags], { env });
}

test('a download follows a redirect, checks the checksum, and records no query', SLOW, async () => {
  const { stdout, stderr } = await dryRun('https://HOST/moved?token=hunter2', ['--sha256', SHA256.toUpperCase()]);
  expect(stderr).toBe('');
  const [source, set] = JSON.parse(stdout).items;
  expect(JSON.parse(source.data['manifests.yaml']).kind).toBe('Namespace');
  expect(Object.values(set.metadata.annotations)).toEqual([`https://${host}/moved`]);
});

test.each(
  [
    ['another checksum', 'https://HOST/app.yaml', `its SHA-256 is ${SHA256}`, ['--sha256', '0'.repeat(64)]],
    ['a missing file', 'https://HOST/none?token=hunter2', 'the server answered 404'],
    ['a password', 'https://me:hunter2@HOST/app.yaml', 'is not an https URL without a user name'],
    ['a redirect to plain http', 'https://HOST/plain', 'leads to http://'],
    ['a redirect loop', 'https://HOST/loop', 'redirects more than 5 times'],
    ['a web page', 'https://HOST/page', 'is a web page'],
    ['an answer without an end', 'https://HOST/endless', 'larger than 16 MiB'],
    ['an untrusted server', 'https://HOST/app.yaml', 'certificate', [], false],
  ].map(([name, url, message, flags, trusted]) => ({ name, url, message, flags, trusted })),
)('$name is refused in one line', SLOW, async ({ url, message, flags, trusted }) => {
  const { code, stdout, stderr } = await dryRun(url, flags, trusted);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toContain(message);
  expect(stderr).toMatch(/^error: (?!.*hunter2).*\n$/);
});
