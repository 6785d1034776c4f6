/** How many there are of each. What falls to zero is dropped. */
export class Counts<Key = string> extends Map<Key, number> {
  add(key: Key | undefined, change: number): void {
    if (key === undefined) return;
    const count = (this.get(key) ?? 0) + change;
    if (count === 0) this.delete(key);
    else this.set(key, count);
  }
}
