import { isMapping } from '../../landscape/shape.ts';

/** Mappings are merged key by key. Anything else, a list too, is replaced. */
export function overlay(earlier: unknown, later: unknown): unknown {
  if (!isMapping(earlier) || !isMapping(later)) return later;
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) merged.set(key, overlay(merged.get(key), value));
  return Object.fromEntries(merged);
}

/** How many steps of `path` lead to something in `value`. */
export function depthIn(value: unknown, path: readonly PropertyKey[]): number {
  const [step, ...rest] = path;
  if (step === undefined || typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return 0;
  return 1 + depthIn(Reflect.get(value, step), rest);
}
