import { expect, test } from 'vitest';
import { formatProblem, problemsOf } from '../../../src/api/problems.ts';
import { ResourceSets } from '../../../src/api/resource-set.ts';
import { renderSet } from '../../../src/sets/model/render.ts';
import { cluster } from '../../support/objects.ts';

const many = (length, item) => Array.from({ length }, (_, i) => item(`n${i}`));
const object = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

test.each([
  ['resources', 1000, object],
  ['from', 32, (name) => ({ configMap: { namespace: 'a', name } })],
  ['dependsOn', 32, (name) => name],
  ['certificates', 32, (name) => ({ name, commonName: name, authority: 'ca', usages: ['client'] })],
])('spec.%s may have %i items, and not one more', (field, limit, item) => {
  const problems = (length) => problemsOf(ResourceSets.spec, { [field]: many(length, item) }).map(formatProblem);
  expect(problems(limit)).toEqual([]);
  expect(problems(limit + 1)).toEqual([`${field}: must have at most ${limit} items`]);
});

test('a set may have 1,000 objects with those of its sources, and not one more', () => {
  const manifests = (length) => many(length, (name) => ({ value: object(name), locate: () => name }));
  const render = (length) =>
    renderSet({ metadata: { name: 's' }, spec: {} }, manifests(length), { cluster: cluster('c', {}) });
  expect(render(1000).objects).toHaveLength(1000);
  expect(render(1001)).toMatchObject({ objects: [], problems: [expect.stringContaining('may have 1000')] });
});
