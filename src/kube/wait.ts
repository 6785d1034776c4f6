import { setTimeout } from 'node:timers/promises';

const POLL_MS = 50;

/** Polls until `isMet`, for what no watch can tell. The error says what was awaited. */
export async function waitUntil(
  what: string,
  isMet: () => boolean | Promise<boolean>,
  { timeoutMs = 60_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await isMet())) {
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain until ${what}.`);
    await setTimeout(POLL_MS, undefined, { signal });
  }
}
