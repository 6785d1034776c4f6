import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ResourceSets } from '../../../src/api/resource-set.ts';
import { inStages } from '../../../src/apply/stages.ts';
import { cycleThrough, inDependencyOrder } from '../../../src/sets/model/order.ts';
import { setsFor } from '../../../src/sets/model/selection.ts';
import { fill, templateProblems } from '../../../src/sets/model/template.ts';
import { ownNamespace } from '../../../src/sets/model/values.ts';
import { cluster, objectOf } from '../../support/objects.ts';

const value = (name) => `\${{ ${name} }}`;
const shop = (spec = {}, metadata = {}) => ({
  ...cluster(
    'team/shop',
    { class: 'local', purposes: ['mcp'], networking: { serviceCIDR: '10.96.0.0/12' }, ...spec },
    metadata,
  ),
  status: {
    endpoints: [
      { name: 'apiserver-external', url: 'https://api.example.com' },
      { name: 'tunnel', url: '[fd00::1]:1194' },
    ],
    providerStatus: { sets: ['set'], values: { list: '[{"a":1}]' } },
  },
});

describe('templates', () => {
  const facts = { cluster: shop({}, { labels: { 'example.com/tier': 'gold' } }), ca: 'PEM' };

  test.each([
    [value('cluster.name'), 'shop'],
    [`${value('cluster.namespace')}-${value('cluster.class')}`, 'team-local'],
    [value('cluster.dnsIP'), '10.96.0.10'],
    [value('cluster.caData'), 'UEVN'],
    [value("cluster.labels['example.com/tier'] | quote"), '"gold"'],
    [value('cluster.endpoints.tunnel.host'), 'fd00::1'],
    [value('cluster.endpoints.tunnel.port'), '1194'],
    [value('cluster.endpoints.apiserver-external.port | number'), 443],
    [value('provider.list'), '[{"a":1}]'],
    [value('provider.list | json'), [{ a: 1 }]],
    [`$${value('github.sha')}`, value('github.sha')],
    [`echo \${HOME} $$ $& {{ .Values }}`, `echo \${HOME} $$ $& {{ .Values }}`],
  ])('%s', (template, filled) => {
    expect(fill({ key: template }, facts)).toEqual({ value: { key: filled }, problems: [] });
  });

  test.each(['cluster.podCIDR', 'cluster.labels.constructor', 'cluster.endpoints.other.url', 'cluster.name | number'])(
    '%s is well-formed, and this cluster lacks it',
    (name) => {
      expect(templateProblems([value(name)])).toEqual([]);
      expect(fill([value(name)], facts).problems).toEqual([
        { path: [0], message: `the cluster has no value for ${name}` },
      ]);
    },
  );

  test.each([
    [value('cluster.labels.example.com/tier'), "cluster.labels['example.com/key']"],
    [value('cluster.name | upper'), '"upper" is not a filter'],
    [value('cluster'), 'is not a template value'],
    [value('cluster.name').slice(0, -1), 'is not closed'],
  ])('%s is refused', (template, message) => {
    expect(templateProblems({ a: [template] })).toEqual([
      { path: ['a', 0], message: expect.stringContaining(message) },
    ]);
  });

  test('a value stays the very text that it is', () => {
    const syntax = fc.constantFrom(
      '\n',
      ': ',
      '- ',
      '"',
      '#',
      '&a',
      '$&',
      '\\',
      '}}',
      value('cluster.name'),
      'true',
      '1',
    );
    const staysText = (parts) => {
      const note = parts.join('');
      const filled = fill(
        { data: { note: value('cluster.annotations.note') } },
        { cluster: shop({}, { annotations: { note } }) },
      );
      expect(filled).toEqual({ value: { data: { note } }, problems: [] });
    };
    fc.assert(fc.property(fc.array(syntax), staysText), { seed: 1 });
  });

  test('what has no placeholder is shared, not copied', () => {
    const template = { schema: { large: [{}] }, name: value('cluster.name') };
    expect(fill(template, facts).value.schema).toBe(template.schema);
  });

  test("a cluster's own namespace is a valid name, however the cluster is called", () => {
    const names = ['a.b', 'a-b', `${'x.'.repeat(100)}x`].map((name) => ownNamespace({ namespace: 'team', name }));
    for (const name of names) expect(name).toMatch(/^cluster-[a-z0-9-]{1,54}[a-z0-9]$/);
    expect(new Set(names).size).toBe(3);
  });
});

describe('selection', () => {
  const disabled = { labels: { 'addon.landscape.openmcp.cloud/set': 'disabled' } };
  const enabled = { labels: { 'addon.landscape.openmcp.cloud/set': 'enabled' } };

  test.each([
    [{}, shop(), true],
    [{ clusters: { classes: ['hosted'] } }, shop(), false],
    [{ clusters: { purposes: ['workload', 'mcp'], endpoints: ['tunnel'] } }, shop(), true],
    [{ clusters: { endpoints: ['tunnel', 'other'] } }, shop(), false],
    [{}, shop({ purposes: ['onboarding'] }), false],
    [{ clusters: { purposes: ['mcp'] } }, shop({ purposes: ['platform', 'mcp'] }), false],
    [{ clusters: { purposes: ['onboarding'] } }, shop({ purposes: ['platform', 'onboarding'] }), false],
    [{ clusters: { purposes: ['platform'] } }, shop({ purposes: ['platform', 'mcp'] }), true],
    [{ clusters: { orderedByProvider: true } }, shop(), true],
    [{ clusters: { orderedByProvider: true } }, { ...shop(), status: { providerStatus: { sets: 'set' } } }, false],
    [{ clusters: { orderedByProvider: true } }, shop({ purposes: ['onboarding'] }), false],
    [{ clusters: { orderedByProvider: true }, target: 'ClusterNamespace' }, shop({ purposes: ['onboarding'] }), true],
    [{ mode: 'Required' }, shop({}, disabled), true],
    [{ mode: 'Addon' }, shop(), false],
    [{ mode: 'Addon' }, shop({}, enabled), true],
    [{ mode: 'Addon', enabledByDefault: true }, shop({}, disabled), false],
  ])('%j (%#)', (spec, candidate, selected) => {
    expect(setsFor(candidate, [objectOf(ResourceSets, 'set', spec)])).toHaveLength(selected ? 1 : 0);
  });
});

describe('order', () => {
  test("a custom kind is not taken for Kubernetes' own of that name", () => {
    const heads = [
      { apiVersion: 'serving.knative.dev/v1', kind: 'Service' },
      { apiVersion: 'apps/v1', kind: 'Deployment' },
      { apiVersion: 'v1', kind: 'Service' },
    ];
    expect(inStages(heads, (head) => head).flat()).toEqual(heads.toReversed());
  });

  test('every set comes once, and after its dependencies unless there is a cycle', () => {
    const graph = fc.array(fc.array(fc.nat(7).map(String), { maxLength: 2 }), { maxLength: 7 });
    const isOrdered = (edges) => {
      const sets = edges.map((dependsOn, index) => ({ name: String(index), dependsOn }));
      const order = inDependencyOrder(sets).map(({ name }) => name);
      expect(order.toSorted()).toEqual(sets.map(({ name }) => name));
      for (const { name, dependsOn } of sets) {
        const cycle = cycleThrough(name, (other) => edges[other] ?? []);
        if (cycle) expect(cycle.slice(1).every((next, at) => edges[cycle[at]].includes(next))).toBe(true);
        else for (const other of dependsOn) expect(order.indexOf(other)).toBeLessThan(order.indexOf(name));
      }
    };
    fc.assert(fc.property(graph, isOrdered), { seed: 1 });
  });
});
