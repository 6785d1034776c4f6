import { createSecureContext } from 'node:tls';
import { Agent, request } from 'undici';
import type { KeyPair } from '../pki/certificates.ts';

/** Whether a program serves. It never rejects. */
export type Probe = (signal: AbortSignal) => Promise<boolean>;

const TIMEOUT_MS = 5_000;

/** Holds when each URL answers a GET with 200. Checking the CA also tells our server from a stranger on its port. */
export function probeOf(urls: string[], tls?: KeyPair & { ca: string }): Probe {
  // A start is probed many times a second, so the keys are parsed once and the connection is kept.
  const dispatcher = new Agent({
    connect: { secureContext: createSecureContext(tls), timeout: TIMEOUT_MS },
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
    keepAliveTimeout: 30_000,
  });
  return async (signal) => {
    try {
      for (const url of urls) {
        const { statusCode, body } = await request(url, { dispatcher, signal });
        await body.dump();
        if (statusCode !== 200) return false;
      }
      return true;
    } catch {
      return false;
    }
  };
}
