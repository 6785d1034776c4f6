import { z } from 'zod';

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;
const MAX_LENGTH = 64;
/** Go counts nanoseconds in 63 bits. Its clients could not read an object with a longer time. */
const MAX_MS = 2 ** 63 / 1e6;

export const DURATION_ADVICE = 'must be a time such as 90s, 45m or 1h30m (the largest unit is h)';

/** Milliseconds in a Go duration that has no sign. Undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (text === '' || text.length > MAX_LENGTH) return undefined;
  const terms = [...text.matchAll(TERM)];
  if (terms.map(([term]) => term).join('') !== text) return undefined;
  const ms = terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  return ms < MAX_MS ? ms : undefined;
}

export const duration = z.string().refine((text) => parseDuration(text) !== undefined, DURATION_ADVICE);
