import type { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { within } from './abort.ts';
import type { Connection } from './connection.ts';

const TIMEOUT_MS = 10_000;

/** The certificate that the API server shows, checked as for any call to it. */
export async function serverCertificate(connection: Connection, signal: AbortSignal): Promise<X509Certificate> {
  const { server, ca, tlsServerName, insecureSkipTlsVerify } = connection;
  const url = new URL(server);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const servername = tlsServerName ?? (isIP(host) ? undefined : host);
  const socket = connect({
    host,
    port: Number(url.port || 443),
    servername,
    ca,
    rejectUnauthorized: !insecureSkipTlsVerify,
  });
  try {
    await within(TIMEOUT_MS, (inTime) => once(socket, 'secureConnect', { signal: inTime }), signal);
    const certificate = socket.getPeerX509Certificate();
    if (!certificate) throw new Error(`${server} shows no certificate`);
    return certificate;
  } finally {
    socket.destroy();
  }
}
