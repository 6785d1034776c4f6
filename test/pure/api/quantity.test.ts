import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatProblem, problemsOf } from '../../../src/api/problems.ts';
import { formatQuantity, parseQuantity, resourceList } from '../../../src/api/quantity.ts';

const UNIT = 10n ** 9n;

test.each([
  ['0', 0n],
  [2, 2n * UNIT],
  [0.1, UNIT / 10n],
  ['250m', UNIT / 4n],
  ['.5', UNIT / 2n],
  ['+1.', UNIT],
  ['1.5Gi', 1610612736n * UNIT],
  ['1G', 10n ** 9n * UNIT],
  ['1E', 10n ** 18n * UNIT],
  ['1E3', 1000n * UNIT],
  ['12e-3', 12_000_000n],
  ['9007199254740993', 9007199254740993n * UNIT],
  ['0.1n', 1n],
])('%s is exactly %s billionths', (text, amount) => {
  expect(parseQuantity(text)).toBe(amount);
});

test.each([
  ['-1', '-1 is negative'],
  [-0.5, '-0.5 is negative'],
  ['4GB', '"4GB" is not a quantity'],
  ['4 Gi', '"4 Gi" is not a quantity'],
  ['1,5', '"1,5" is not a quantity'],
  ['', '"" is not a quantity'],
  ['1e999', '"1e999" is not a quantity'],
  ['9'.repeat(41), 'at most 40 characters'],
  [2 ** 60, 'put it in quotes'],
  [true, 'must be a quantity'],
])('%s is refused', (value, cause) => {
  expect(problemsOf(resourceList, { cpu: value }).map(formatProblem)).toEqual([expect.stringContaining(cause)]);
});

test.each(['0', '16', '2048', '4500m', '64Gi', '1536Mi', '1G', '1n'])('%s is its own shortest spelling', (text) => {
  expect(formatQuantity(parseQuantity(text))).toBe(text);
});

test('formatting loses nothing', () => {
  const amounts = fc.tuple(fc.bigInt(0n, 10n ** 9n), fc.constantFrom(1n, 10n ** 6n, UNIT, UNIT * 2n ** 20n));
  fc.assert(
    fc.property(amounts, ([count, scale]) => parseQuantity(formatQuantity(count * scale)) === count * scale),
    { seed: 1, numRuns: 1000 },
  );
});
