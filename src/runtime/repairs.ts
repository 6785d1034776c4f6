const counts = { 'resource-set': 0, provider: 0, 'ca-bundle': 0 };

/** What this process has put right, by what had drifted. */
export const REPAIRS: Readonly<typeof counts> = counts;

export function countRepair(source: keyof typeof counts): void {
  counts[source]++;
}
