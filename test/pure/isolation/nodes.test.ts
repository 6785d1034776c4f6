import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ISOLATION_TAINT, NodeLabel, TenantLabel } from '../../../src/api/isolation.ts';
import { labels } from '../../../src/api/selector.ts';
import { Exclusion, exclusion, Score, scores } from '../../../src/isolation/model/fit.ts';
import { markPatch, wantedMark } from '../../../src/isolation/model/marks.ts';
import { findMixing } from '../../../src/isolation/model/mixing.ts';
import { Occupancy } from '../../../src/isolation/model/occupancy.ts';
import { ORDINARY, tenantLabels, tenantOf } from '../../../src/isolation/model/tenants.ts';
import { node, pod, tenantNamespace } from '../../support/node-objects.ts';

const namespaces = [
  tenantNamespace('a', 'workload', 'Tenant'),
  tenantNamespace('b', 'workload', 'Tenant'),
  tenantNamespace('w1', 'batch', 'Purpose'),
  tenantNamespace('w2', 'batch', 'Purpose'),
  tenantNamespace('platform', 'platform', 'None'),
];
const takenByA = { labels: { [NodeLabel.takenByRequest]: 'team.a' }, taints: [ISOLATION_TAINT] };
const forPurpose = (name: string) => ({ labels: { [NodeLabel.dedicatedToPurpose]: name } });

/** Node `n` with a pod from each of these namespaces. `a*` is a DaemonSet's. */
function population(occupants: string, settings = {}) {
  const pods = (occupants.match(/\S+/g) ?? []).map((word) => {
    const ownerReferences = word.endsWith('*') ? [{ kind: 'DaemonSet' }] : undefined;
    return pod(`${word.replace('*', '')}/p`, { nodeName: 'n' }, { ownerReferences });
  });
  return { nodes: [node('n', settings)], namespaces, pods };
}

describe('tenant labels', () => {
  test('are legal and distinct for the longest names', () => {
    const namespace = 'n'.repeat(63);
    const [one, other] = ['x', 'y'].map((end) => {
      const name = `${'a.'.repeat(126)}${end}`;
      return labels.parse(tenantLabels(name, { namespace, name }, 'Tenant'));
    });
    expect(one[TenantLabel.purpose]).not.toBe(other[TenantLabel.purpose]);
    expect(one[TenantLabel.request]).not.toBe(other[TenantLabel.request]);
  });

  test('an isolated namespace that names nobody shares with nobody', () => {
    const metadata = { name: 'lone', labels: { [TenantLabel.isolation]: 'Purpose' } };
    expect(tenantOf({ metadata }).owner).toBe('request lone');
  });
});

test.each([
  ['a', '', {}, undefined],
  ['a', 'a kube-system default* platform*', {}, undefined],
  ['a', 'b', {}, Exclusion.otherTenant],
  ['a', 'b*', {}, Exclusion.otherTenant],
  ['a', 'w1', {}, Exclusion.otherPurpose],
  ['a', 'platform', {}, Exclusion.notFree],
  ['a', 'a default', takenByA, Exclusion.notFree],
  ['b', '', takenByA, undefined],
  ['w1', 'w2', {}, undefined],
  ['default', 'platform', {}, undefined],
  ['default', 'a', {}, Exclusion.otherTenant],
  ['a', '', forPurpose('workload'), undefined],
  ['a', 'b', forPurpose('workload'), Exclusion.otherTenant],
  ['w1', '', forPurpose('workload'), Exclusion.dedicated],
  ['a*', '', {}, Exclusion.notTaken],
  ['a*', 'a', {}, undefined],
])('a pod of %s on a node with "%s" %j: %s', (asker, occupants, settings, reason) => {
  const occupancy = Occupancy.of(population(occupants, settings));
  expect(exclusion(occupancy.standing('n'), occupancy.tenant(asker.replace('*', '')), asker.endsWith('*'))).toBe(
    reason,
  );
});

test.each([
  ['a', {}, 'request team.a', true],
  ['w1 w2', takenByA, 'purpose batch', true],
  ['a default', takenByA, 'request team.a', true],
  ['a default', {}, undefined, false],
  ['default kube-system', takenByA, undefined, false],
  ['', forPurpose('workload'), undefined, true],
  ['', forPurpose('platform'), undefined, false],
])('a node with "%s" %j is taken by %s, tainted %s', (occupants, settings, takenBy, tainted) => {
  const occupancy = Occupancy.of(population(occupants, settings));
  expect(wantedMark(occupancy.standing('n'), occupancy.tenants())).toEqual({ takenBy, tainted });
});

test('a mark is written for one version of the node', () => {
  const stored = { metadata: { name: 'n', resourceVersion: '7' } };
  expect(markPatch(stored, { takenBy: 'purpose batch', tainted: true }).metadata).toEqual({
    resourceVersion: '7',
    labels: { [NodeLabel.takenByPurpose]: 'batch', [NodeLabel.takenByRequest]: null },
  });
});

describe('scores', () => {
  const empty = Array.from({ length: 50 }, (_, index) => `node-${index}`);
  const next = (occupancy: Occupancy, tenant, nodes: string[]) =>
    [...scores(occupancy, tenant, nodes)].filter(([, score]) => score === Score.next).map(([name]) => name);

  test('an owner prefers one empty node in whatever order they come, and owners differ', () => {
    const chosen = empty.map((_, index) => {
      const tenant = { owner: `request team.t${index}` };
      const [choice] = next(new Occupancy(), tenant, empty);
      expect(next(new Occupancy(), tenant, empty.toReversed())).toEqual([choice]);
      return choice;
    });
    expect(new Set(chosen).size).toBeGreaterThan(25);
  });

  test('a dedicated node is used before a free one', () => {
    const occupancy = Occupancy.of(population('', forPurpose('workload')));
    expect(next(occupancy, occupancy.tenant('a'), [...empty, 'n'])).toEqual(['n']);
  });
});

test('mixing names each owner and the pods that do not belong', () => {
  expect(findMixing(population('a b default kube-system', takenByA))).toEqual({
    mixed: [
      {
        node: 'n',
        takenBy: 'request team.a',
        pods: new Map([
          ['request team.a', ['a/p']],
          ['request team.b', ['b/p']],
          [ORDINARY, ['default/p']],
        ]),
      },
    ],
    intruders: [expect.objectContaining({ pod: 'b/p' }), expect.objectContaining({ pod: 'default/p' })],
  });
});

test('the occupancy that follows changes equals one taken afresh, and reports each change', () => {
  const [spaces, nodes] = [
    ['a', 'b', 'c'],
    ['n0', 'n1'],
  ];
  const step = fc.oneof(
    fc.record({ space: fc.constantFrom(...spaces), mode: fc.constantFrom('None', 'Purpose', 'Tenant', undefined) }),
    fc.record({ space: fc.constantFrom(...spaces), id: fc.nat(1), nodeName: fc.constantFrom(...nodes, undefined) }),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
      const [occupancy, known, pods] = [new Occupancy(), new Map(), new Map()];
      for (const { space, mode, id, nodeName } of steps) {
        const before = nodes.map((name) => occupancy.standing(name).owners.join());
        const key = `${space}/${id}`;
        const previous = pods.get(key);
        if (id === undefined) known.set(space, mode && tenantNamespace(space, 'workload', mode));
        else pods.set(key, nodeName && pod(key, { nodeName }));
        const changed =
          id === undefined
            ? occupancy.setNamespace(space, known.get(space))
            : occupancy.replace(previous, pods.get(key));
        const present = (map) => [...map.values()].filter(Boolean);
        const fresh = Occupancy.of({ nodes: [], namespaces: present(known), pods: present(pods) });
        for (const name of nodes) expect(occupancy.standing(name)).toEqual(fresh.standing(name));
        expect(changed.toSorted()).toEqual(
          nodes.filter((name, index) => occupancy.standing(name).owners.join() !== before[index]),
        );
      }
    }),
    { seed: 1 },
  );
});
