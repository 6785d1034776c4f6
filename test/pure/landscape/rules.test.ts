import { describe, expect, test } from 'vitest';
import { check, checkObject, checkUpdate } from '../../../src/landscape/judge.ts';
import { formatViolation } from '../../../src/landscape/rules/rule.ts';
import { View } from '../../../src/landscape/view.ts';
import { indexOf, stored } from '../../support/index-of.ts';
import { cluster, namespace, needs, pin, profile, provider, purpose, request } from '../../support/objects.ts';
import { claimed, granted, terminating } from './fixtures.ts';

const busy = claimed('busy', { purposes: ['open'], capacity: { cpu: 4 } }, ['a', 'b']);
const view = new View(
  indexOf(
    namespace('default'),
    namespace('trusted', { trusted: 'yes' }),
    provider('p', { class: 'c' }),
    provider('idle'),
    provider('leaving', {}, terminating),
    profile('small', 'p'),
    profile('stray', 'nobody'),
    purpose('open', { sharesWith: ['*'] }),
    purpose('friendly', { sharesWith: ['open'] }),
    purpose('alone'),
    purpose('once', { maxClusters: 1 }),
    purpose('picky', { classes: ['idle'] }),
    purpose('guarded', { namespaceSelector: { matchLabels: { trusted: 'yes' } } }),
    purpose('closing', {}, terminating),
    claimed('first', { purposes: ['once'] }),
    busy,
    granted('a', 'open', 'busy', needs({ cpu: 1 })),
    granted('b', 'open', 'busy', needs({ cpu: '1500m' })),
  ),
);
const changed = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });
const expectOnly = (violations, expected) =>
  expect(violations.map(formatViolation)).toEqual(expected ? [expect.stringMatching(expected)] : []);

describe('an object', () => {
  test.each([
    [cluster('x', { class: 'c' }), undefined],
    [cluster('x', { profile: 'small' }), undefined],
    [cluster('x', {}), /^class-has-provider: Cluster default\/x has neither/],
    [cluster('x', { class: 'idel' }), /^class-has-provider: .*Did you mean "idle"/],
    [cluster('x', { class: 'leaving' }), /^class-has-provider: /],
    [cluster('x', { profile: 'smal' }), /^class-has-provider: .*Did you mean "small"/],
    [cluster('x', { profile: 'stray' }), /^class-has-provider: .*ClusterProvider nobody does not exist/],
    [cluster('x', { class: 'idle', profile: 'small' }), /^class-has-provider: .*belongs to ClusterProvider p/],
    [provider('c'), /^class-unique: .*ClusterProvider p already serves/],
    [provider('p', { class: 'c' }), undefined],
    [claimed('x', { purposes: ['picky'] }), /^class-allowed: .*allows only idle/],
    [request('x', 'picky', { requirements: { class: 'c' } }), /^class-allowed: /],
    [purpose('x', { classes: ['idle'], template: { spec: { profile: 'small' } } }), /^class-allowed: /],
    [claimed('x', { purposes: ['nope'] }), /^known-purpose: /],
    [request('x', 'Freindly'), /^known-purpose: .*Did you mean "friendly"/],
    [request('x', 'closing'), /^known-purpose: .*being deleted/],
    [claimed('x', { purposes: ['open', 'friendly'] }), undefined],
    [claimed('x', { purposes: ['open', 'alone'] }), /^purpose-sharing: .*: alone does not share with open\./],
    [claimed('x', { purposes: ['once'] }), /^purpose-limit: .*already has default\/first/],
    [claimed('first', { purposes: ['once'] }), undefined],
    [request('trusted/x', 'guarded'), undefined],
    [request('x', 'guarded'), /^namespace-allowed: .*trusted=yes/],
    [request('unseen/x', 'guarded'), /^namespace-allowed: /],
    [changed(busy, { tenancy: 'Exclusive' }), /^tenancy: .*holds 2 requests/],
    [changed(busy, { capacity: { cpu: '2500m' } }), undefined],
    [changed(busy, { capacity: { cpu: '2499m' } }), /^capacity: .*its requests hold 2500m/],
    [changed(busy, { capacity: { memory: '1Gi' } }), /^capacity: .*has 0 cpu/],
  ])('%# gives its verdict', (object, expected) => {
    expectOnly(checkObject(stored(object), view), expected);
  });
});

describe('an update', () => {
  const violator = claimed('x', { purposes: ['alone', 'open'] });
  const asking = request('x', 'open', needs({ cpu: 1 }));
  test.each([
    ['of an old violator passes', violator, { unschedulable: true }, undefined],
    ['answers for what it adds', violator, { purposes: ['open', 'alone', 'friendly'] }, /"alone" and "friendly"/],
    ['cannot change a class', busy, { class: 'idle' }, /^immutable: spec.class/],
    ['may set a profile once', busy, { profile: 'small' }, undefined],
    ['cannot change a purpose', asking, { purpose: 'alone' }, /^immutable: spec.purpose/],
    ['cannot add a pin', asking, pin('busy'), /^immutable: spec.clusterRef/],
    ['cannot ask for more', asking, needs({ cpu: 2 }), /^immutable: spec.requirements.resources/],
    ['may spell an amount anew', asking, needs({ cpu: '1000m' }), undefined],
    ['cannot move a class in use', provider('p', { class: 'c' }), { class: 'd' }, /^provider-in-use: /],
    ['may move an unused class', provider('idle'), { class: 'd' }, undefined],
  ])('%s', (_name, before, spec, expected) => {
    expectOnly(checkUpdate(stored(before), stored(changed(before, spec)), view), expected);
  });
});

describe('a removal', () => {
  test.each([
    [provider('p', { class: 'c' }), /^provider-in-use: .*2 Clusters/],
    [provider('idle'), undefined],
    [purpose('open'), /^purpose-in-use: .*default\/a, default\/b/],
    [purpose('once'), undefined],
    [busy, /^cluster-in-use: .*2 ClusterRequests/],
    [claimed('first', {}), undefined],
  ])('%# gives its verdict', (object, expected) => {
    expectOnly(check('removal', stored(object), view), expected);
  });
});
