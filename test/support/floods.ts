/** The environment in which an input that is too large must be refused, and not crash Berth. */
export const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=300' };

/** A few hundred bytes of YAML whose aliases expand to about `10 ** levels` values. */
export function nestedAliases(name: string, levels: number): string {
  const tenOf = (level: number) => Array(10).fill(level === 0 ? '{}' : `*a${level - 1}`);
  const lists = Array.from({ length: levels }, (_, level) => `  a${level}: &a${level} [${tenOf(level)}]\n`);
  return `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\nspec:\n${lists.join('')}`;
}

/** An object with this many empty mappings, which take the most memory for their text. */
export function denseObject(name: string, values: number): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\nspec: [${Array(values).fill('{}')}]\n`;
}

/** Files or keys by name. */
export function several(count: number, textOf: (name: string) => string): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}.yaml`, textOf(`n${index}`)]));
}
