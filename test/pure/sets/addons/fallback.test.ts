import { expect, test } from 'vitest';
import { fill } from '../../../../src/sets/model/template.ts';
import { cluster } from '../../../support/objects.ts';

const facts = { cluster: cluster('shop', {}, { labels: { tier: 'gold', empty: '' } }) };

test.each([
  [`cluster.labels.tier ?? 'basic'`, 'gold'],
  [`cluster.labels.empty ?? 'basic'`, ''],
  [`cluster.labels.zone ?? "a | b"`, 'a | b'],
  [`cluster.labels['example.com/size'] ?? '2' | number`, 2],
])('a fallback stands in only for a value that is absent: %s', (expression, value) => {
  expect(fill(`\${{ ${expression} }}`, facts)).toEqual({ value, problems: [] });
});
