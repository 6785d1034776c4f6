import { get } from 'node:https';
import type { KeyPair } from '../pki/certificates.ts';

const TIMEOUT_MS = 5_000;

/** Whether a GET is answered with 200. Checking the CA also tells our server from a stranger on the same port. */
export function answersOk(url: string, ca: string, { cert, key }: KeyPair, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const request = get(url, { ca, cert, key, signal, agent: false, timeout: TIMEOUT_MS }, (response) => {
      response.resume();
      resolve(response.statusCode === 200);
    });
    request.on('timeout', () => request.destroy());
    request.on('error', () => resolve(false));
  });
}
