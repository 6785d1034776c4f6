import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createAuthority, issueCertificate } from '../../../src/pki/certificates.ts';

/** An OIDC issuer on loopback: discovery, keys, and ID tokens for whoever the test says has logged in. */
export async function startIssuer() {
  const authority = await createAuthority('issuer-ca');
  const serving = await issueCertificate(authority, { commonName: 'issuer', hosts: ['127.0.0.1'], usages: ['server'] });
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const server = createServer(serving, (request, response) => {
    const discovery = { issuer: url, jwks_uri: `${url}/keys`, id_token_signing_alg_values_supported: ['RS256'] };
    const keys = { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'only', alg: 'RS256', use: 'sig' }] };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(request.url === '/keys' ? keys : discovery));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  return {
    url,
    ca: authority.cert,
    idToken(claims) {
      const exp = Math.floor(Date.now() / 1000) + 3600;
      const body = `${encode({ alg: 'RS256', kid: 'only' })}.${encode({ iss: url, exp, ...claims })}`;
      return `${body}.${sign('sha256', Buffer.from(body), privateKey).toString('base64url')}`;
    },
    close: () => server.close().closeAllConnections(),
  };
}
