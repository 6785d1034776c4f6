/** Each set after those it depends on, as far as cycles allow. */
export function inDependencyOrder<T extends { name: string; dependsOn?: string[] }>(sets: readonly T[]): T[] {
  const unvisited = new Map(sets.map((set) => [set.name, set]));
  const ordered: T[] = [];
  const visit = (name: string): void => {
    const set = unvisited.get(name);
    if (!set) return;
    unvisited.delete(name);
    set.dependsOn?.forEach(visit);
    ordered.push(set);
  };
  for (const { name } of sets) visit(name);
  return ordered;
}

/** A way from `name` back to itself, with `name` at both ends. */
export function cycleThrough(name: string, dependenciesOf: (name: string) => readonly string[]): string[] | undefined {
  const seen = new Set<string>();
  const search = (from: string): string[] | undefined => {
    for (const next of dependenciesOf(from)) {
      if (next === name) return [from, name];
      if (seen.has(next)) continue;
      seen.add(next);
      const rest = search(next);
      if (rest) return [from, ...rest];
    }
    return undefined;
  };
  return search(name);
}
