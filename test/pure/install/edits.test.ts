import { expect, test } from 'vitest';
import { withEdits } from '../../../src/install/edits.ts';

const named = (...names: string[]) => names.map((name) => ({ name }));

test.each([
  ['no edit', { a: 1 }, { a: 1 }, { a: 2, b: 3 }, { a: 2, b: 3 }, []],
  ['an edit beside an upgrade', { a: 1, b: 1 }, { a: 5, b: 1 }, { a: 1, b: 2 }, { a: 5, b: 2 }, ['a']],
  ['both in one place', { a: 1 }, { a: 5 }, { a: 2 }, { a: 5 }, ['a!']],
  ['an edit that Berth has caught up with', { a: 1 }, { a: 2 }, { a: 2 }, { a: 2 }, []],
  ['a removed field', { a: 1, b: 1 }, { b: 1 }, { a: 1, b: 2 }, { b: 2 }, ['a']],
  ['a field that Berth removes', { a: 1, b: 1 }, { a: 1, b: 5 }, { b: 1 }, { b: 5 }, ['b']],
  ['null is a value', { a: 1 }, { a: null }, { a: 1 }, { a: null }, ['a']],
  ['items by name', named('a', 'c'), named('a', 'c', 'x'), named('a', 'b', 'c'), named('a', 'b', 'c', 'x'), ['[x]']],
  ['a removed item', named('a', 'b'), named('b'), named('a', 'b', 'c'), named('b', 'c'), ['[a]']],
  ['the order of items', named('a', 'b'), named('b', 'a'), named('a', 'b'), named('b', 'a'), []],
  ['a list without names', { l: [1] }, { l: [1, 5] }, { l: [2] }, { l: [1, 5] }, ['l!']],
  ['a name that is there twice', named('a'), named('a', 'a'), named('b'), named('a', 'a'), ['!']],
])('%s', (_name, base, edited, next, merged, places) => {
  const { value, edits } = withEdits(base, edited, next);
  expect(value).toEqual(merged);
  expect(edits.map(({ path, overrides }) => path + (overrides ? '!' : ''))).toEqual(places);
});
