/** The index of the first item that does not come before the place looked for. `items` must be in that order. */
export function lowerBound<T>(items: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function hasSorted(keys: readonly string[], key: string): boolean {
  return keys[lowerBound(keys, (other) => other < key)] === key;
}
