import { createPrivateKey, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:tls';
import { expect, test } from 'vitest';
import { createAuthority, isDueForRenewal, issueCertificate } from '../../../src/pki/certificates.ts';

const DAY = 86_400_000;
const authority = await createAuthority('test, "ca"');
const ca = new X509Certificate(authority.cert);

test('a certificate is signed by its authority, matches its key and cannot sign others', async () => {
  const { cert, key } = await issueCertificate(authority, { commonName: 'a', usages: ['server'] });
  const leaf = new X509Certificate(cert);
  expect(leaf.checkIssued(ca)).toBe(true);
  expect(leaf.verify(ca.publicKey)).toBe(true);
  expect(leaf.checkPrivateKey(createPrivateKey(key))).toBe(true);
  expect(leaf.publicKey.asymmetricKeyDetails).toEqual({ namedCurve: 'prime256v1' });
  expect([ca.ca, leaf.ca]).toEqual([true, false]);
  expect(Date.parse(leaf.validFrom)).toBeLessThan(Date.now() - 60_000);
});

test("TLS accepts a certificate that has its authority's name", async () => {
  const host = '127.0.0.1';
  const pair = await issueCertificate(authority, { commonName: 'test, "ca"', hosts: [host], usages: ['server'] });
  const server = createServer(pair).listen(0, host);
  await once(server, 'listening');
  const socket = connect({ host, port: server.address().port, ca: authority.cert, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  socket.destroy();
  server.close();
  expect(socket.authorizationError).toBeNull();
});

test('hosts become DNS names or IP addresses', async () => {
  const hosts = ['berth.svc', '127.0.0.1', '::1', 'fd00::a:1'];
  const { cert } = await issueCertificate(authority, { commonName: 'a', hosts, usages: ['server'] });
  expect(new X509Certificate(cert).subjectAltName).toBe(
    'DNS:berth.svc, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1, IP Address:FD00:0:0:0:0:0:A:1',
  );
});

test.each([
  ['server', '1.3.6.1.5.5.7.3.1'],
  ['client', '1.3.6.1.5.5.7.3.2'],
] as const)('a %s certificate has only that usage', async (usage, oid) => {
  const { cert } = await issueCertificate(authority, { commonName: 'a', usages: [usage] });
  expect(new X509Certificate(cert).keyUsage).toEqual([oid]);
});

test.each(['a,O=system:masters', 'a+O=b', '#0c0161', '"quoted"', 'back\\2cslash', 'Zoë 港'])(
  'the name %j stays text',
  async (text) => {
    const request = { commonName: text, organizations: [text, 'b'] };
    const { cert } = await issueCertificate(authority, { ...request, usages: ['client'] });
    expect({ ...new X509Certificate(cert).toLegacyObject().subject }).toEqual({ CN: text, O: [text, 'b'] });
  },
);

test.each([
  [0, false],
  [59, false],
  [61, true],
  [91, true],
])('after %i of 90 days, renewal is due: %s', async (days, due) => {
  const { cert } = await issueCertificate(authority, { commonName: 'a', usages: ['server'], days: 90 });
  expect(isDueForRenewal(cert, new Date(Date.now() + days * DAY))).toBe(due);
});
