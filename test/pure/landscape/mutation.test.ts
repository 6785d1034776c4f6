import { expect, test } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Annotation, Label } from '../../../src/api/keys.ts';
import { complete } from '../../../src/landscape/mutation/complete.ts';
import { restore } from '../../../src/landscape/mutation/restore.ts';
import { View } from '../../../src/landscape/view.ts';
import { indexOf } from '../../support/index-of.ts';
import { cluster, needs, objectOf, profile, provider, request } from '../../support/objects.ts';
import { answered, claimed, granted, terminating } from './fixtures.ts';

const landscape = indexOf(
  ['one', 'marked', 'named', 'many'].map((name) => provider(`${name}-provider`, { class: name })),
  profile('only', 'one-provider'),
  profile('m1', 'marked-provider'),
  profile('m2', 'marked-provider', [], { annotations: { [Annotation.defaultProfile]: 'true' } }),
  profile('n1', 'named-provider'),
  profile('named', 'named-provider'),
  profile('x1', 'many-provider'),
  profile('x2', 'many-provider'),
  granted('r', 'used', 'a'),
);
const view = new View(landscape);

test.each([
  [{ profile: 'only' }, { class: 'one' }],
  [{ class: 'one' }, { profile: 'only' }],
  [{ class: 'marked' }, { profile: 'm2' }],
  [{ class: 'named' }, { profile: 'named' }],
  [{ class: 'many' }, {}],
  [{ profile: 'later' }, {}],
  [{ purpose: 'a' }, { purposes: ['a'] }],
  [{ purposes: ['a', 'b'], purpose: ['b', 'c'] }, { purposes: ['a', 'b', 'c'] }],
  [{ capacity: { cpu: 0.5, pods: 3 } }, { capacity: { cpu: '0.5', pods: 3 } }],
])('a Cluster with %j gains %j, and nothing on a second pass', (spec, gained) => {
  const completed = complete(cluster('a', spec), landscape);
  expect(completed.spec).toEqual({ ...spec, ...gained });
  expect(complete(completed, landscape)).toEqual(completed);
});

test('a Cluster gets back what a replace drops, except purposes that nobody uses', () => {
  const spec = {
    profile: 'only',
    capacity: { cpu: 1 },
    unschedulable: true,
    purpose: ['own'],
    purposes: ['own', 'used'],
  };
  const metadata = {
    labels: { [Label.deleteWithoutRequests]: 'true' },
    annotations: { [Annotation.reservedFor]: 'default/r' },
  };
  const before = claimed('a', { ...spec, purposes: [...spec.purposes, 'unused'] }, ['r'], metadata);
  expect(restore(before, cluster('a', { profile: '', purposes: ['own'] }), view)).toEqual(
    claimed('a', spec, ['r'], metadata),
  );
});

test('what an update states is not undone', () => {
  const before = claimed('a', { unschedulable: true, purpose: 'old', purposes: ['old'] }, [], {
    labels: { [Label.deleteWithoutRequests]: 'true' },
  });
  const after = claimed('a', { unschedulable: false, purposes: ['new'] }, [], {
    labels: { [Label.deleteWithoutRequests]: 'false' },
  });
  expect(restore(before, after, view)).toEqual(after);
});

test('a request gets back its answer, requirements and finalizer', () => {
  const before = answered('r', 'w', 'a', needs({ cpu: 1 }));
  expect(restore(before, request('r', 'w'), view)).toEqual(before);
});

test.each([
  [{ issuer: 'https://a.example' }, 'old'],
  [{ issuer: 'https://a.example', certificateAuthority: 'new' }, 'new'],
  [{ issuer: 'https://a.example', certificateAuthority: '' }, ''],
  [{ issuer: 'https://b.example' }, undefined],
  [undefined, undefined],
])("after an update to %j, an issuer's CA is %j", (oidc, expected) => {
  const before = objectOf(AccessRequests, 'x', { oidc: { issuer: 'https://a.example', certificateAuthority: 'old' } });
  expect(restore(before, objectOf(AccessRequests, 'x', { oidc }), view).spec.oidc?.certificateAuthority).toBe(expected);
});

test('an update cannot mark a pin as an answer', () => {
  const forged = answered('r', 'w', 'a');
  expect(restore(request('r', 'w', forged.spec), forged, view).metadata.annotations).toEqual({});
});

test('a finalizer removed during a deletion stays removed', () => {
  expect(
    restore(answered('r', 'w', 'a', {}, terminating), request('r', 'w'), view).metadata.finalizers,
  ).toBeUndefined();
});
