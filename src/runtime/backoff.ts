export interface Backoff {
  firstMs: number;
  lastMs: number;
}

/** The wait after so many earlier failures in a row. It doubles each time. */
export function delayAfter(failures: number, { firstMs, lastMs }: Backoff): number {
  return Math.min(firstMs * 2 ** failures, lastMs);
}
