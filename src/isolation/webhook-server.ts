import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'pino';
import { KEEP_ALIVE_MS, MAX_REVIEW_BYTES } from '../kube/admission.ts';
import { messageOf } from '../kube/errors.ts';
import { type Address, type Listener, listen } from '../kube/listener.ts';
import type { KeyPair } from '../pki/certificates.ts';
import { keyPairFiles } from '../pki/store.ts';
import { jsonRoutes } from './calls.ts';
import { POD_ROUTES } from './pod-webhook.ts';

const RELOAD_MS = 10_000;

/** Serves the pod webhook, and picks up a renewed certificate without a restart. */
export async function servePodWebhook(address: Address, certDir: string, log: Logger): Promise<Listener> {
  let served = await readPair(certDir);
  const server = createServer({ ...served, keepAliveTimeout: KEEP_ALIVE_MS }, jsonRoutes(POD_ROUTES, MAX_REVIEW_BYTES));
  const listener = await listen(server, address);
  const reload = async (): Promise<void> => {
    const pair = await readPair(certDir);
    if (pair.cert !== served.cert) server.setSecureContext(pair);
    served = pair;
  };
  const timer = setInterval(() => reload().catch((error: unknown) => log.warn(messageOf(error))), RELOAD_MS);
  server.once('close', () => clearInterval(timer));
  return listener;
}

async function readPair(dir: string): Promise<KeyPair> {
  const { certFile, keyFile } = keyPairFiles(dir, 'tls');
  try {
    const pair = { cert: await readFile(certFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
    // Throws unless the two belong together.
    createSecureContext(pair);
    return pair;
  } catch (error) {
    throw new Error(
      `Cannot use the pod webhook's certificate (${messageOf(error)}). --cert-dir must hold a matching tls.crt and tls.key.`,
    );
  }
}
