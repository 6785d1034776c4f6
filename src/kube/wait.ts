import { setTimeout } from 'node:timers/promises';

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 250;

/** Polls until `isMet`, for what no watch can tell. The error says what was awaited. */
export async function waitUntil(
  what: string,
  isMet: () => boolean | Promise<boolean>,
  { timeoutMs = 60_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = FIRST_PAUSE_MS; !(await isMet()); pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain until ${what}.`);
    await setTimeout(pause, undefined, { signal });
  }
}
