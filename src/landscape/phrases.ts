import { closest, distance } from 'fastest-levenshtein';

const SHOWN = 3;

/** `a, b, c and 4 more`: a message stays short however large the landscape. */
export function listed(names: readonly string[], shown = SHOWN): string {
  const head = names.slice(0, shown).join(', ');
  return names.length > shown ? `${head} and ${names.length - shown} more` : head;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A sentence that offers the known name nearest to a misspelt one, or nothing if none is near. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const candidates = [...known].filter((candidate) => candidate !== name);
  if (candidates.length === 0) return '';
  const typed = name.toLowerCase();
  const spellings = new Map(candidates.map((candidate) => [candidate.toLowerCase(), candidate]));
  const nearest = closest(typed, [...spellings.keys()]);
  return distance(typed, nearest) <= Math.max(2, typed.length / 3) ? `Did you mean "${spellings.get(nearest)}"? ` : '';
}

/** For a line that is meant to be pasted into a shell. A path or a URL's host may hold `$`, `;` and quotes. */
export function shellWord(word: string): string {
  return /^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
