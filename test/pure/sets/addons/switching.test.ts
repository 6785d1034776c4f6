import { expect, test } from 'vitest';
import { ADDON_PREFIX, ResourceSets } from '../../../../src/api/resource-set.ts';
import { objectionToDisabling, objectionToEnabling } from '../../../../src/sets/addons/switching.ts';
import { cluster, objectOf } from '../../../support/objects.ts';

const base = objectOf(ResourceSets, 'base', { mode: 'Addon' });
const app = objectOf(ResourceSets, 'app', { mode: 'Addon', dependsOn: ['base'] });
const sets = [base, app];

function shop(enabled, purposes = ['mcp']) {
  const labels = Object.fromEntries(enabled.map((name) => [ADDON_PREFIX + name, 'enabled']));
  return cluster('shop', { class: 'local', purposes }, { labels });
}

test('an addon is enabled after what it depends on', () => {
  expect(objectionToEnabling(app, shop([]), sets)).toMatch('app depends on base, which default/shop does not have');
  expect(objectionToEnabling(app, shop(['base']), sets)).toBeUndefined();
});

test('an addon is disabled after what depends on it', () => {
  expect(objectionToDisabling(base, shop(['base', 'app']), sets)).toMatch('base is needed by app');
  expect(objectionToDisabling(base, shop(['base']), sets)).toBeUndefined();
});

test('enabling does not reach the platform cluster', () => {
  expect(objectionToEnabling(base, shop([], ['platform']), sets)).toMatch('base does not select default/shop');
});
