import { expect, test } from 'vitest';
import { problemsOf } from '../../../src/api/problems.ts';
import { formatSelector, matches } from '../../../src/api/selector.ts';
import { versionRange, versionSatisfies } from '../../../src/api/version.ts';

const term = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

test.each([
  [{}, '', true],
  [{ matchLabels: { region: 'eu' } }, 'region=eu', true],
  [{ matchLabels: { region: 'us' } }, 'region=us', false],
  [{ matchLabels: { tier: '' } }, 'tier=', false],
  [term('region', 'In', ['eu', 'us']), 'region in (eu,us)', true],
  [term('tier', 'In', ['gold']), 'tier in (gold)', false],
  [term('region', 'NotIn', ['eu']), 'region notin (eu)', false],
  [term('tier', 'NotIn', ['gold']), 'tier notin (gold)', true],
  [term('region', 'Exists'), 'region', true],
  [term('constructor', 'Exists'), 'constructor', false],
  [term('region', 'DoesNotExist'), '!region', false],
])('%j is "%s", and on region=eu gives %s', (selector, text, expected) => {
  expect([formatSelector(selector), matches(selector, { region: 'eu' })]).toEqual([text, expected]);
});

test.each([
  ['1.34.3', '1.34', true],
  ['1.34', '1.34', true],
  ['v1.34.3-gke.100', 'v1.34', true],
  ['1.3.4', '1.34', false],
  ['1.34.3', '1.34.2', false],
  ['1.34.3', '>=1.33', true],
  ['1.9.0', '>= 1.33', false],
  ['1.34.3', '>1.34', false],
  ['1.34.3', '<=1.34', true],
  ['1.34.3', '>=1.32, <1.35', true],
  ['1.35.0', '>=1.32 <1.35', false],
  [undefined, '>=1.0', false],
])('version %s in %s is %s', (version, range, expected) => {
  expect(problemsOf(versionRange, range)).toEqual([]);
  expect(versionSatisfies(version, range)).toBe(expected);
});

test.each([
  [1.3, 'must be in quotes'],
  ['latest', '"latest" is not a version'],
  ['1', 'is not a version'],
  ['=>1.33', 'is not a version'],
  ['>1.35 <1.33', 'no version is within both bounds'],
])('range %s is refused', (range, cause) => {
  expect(problemsOf(versionRange, range)).toEqual([{ path: [], message: expect.stringContaining(cause) }]);
});
