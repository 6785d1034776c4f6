/** One line of the benchmark's report. */
export interface Row {
  work: string;
  measured: string;
  target: string;
  met: boolean;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}
