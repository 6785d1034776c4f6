import { expect, test } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { ClusterRequests } from '../../../src/api/cluster-request.ts';
import { schemaOf } from '../../../src/api/crd.ts';
import { DEFINITIONS } from '../../../src/api/definitions.ts';
import { formatProblem } from '../../../src/api/problems.ts';
import { ResourceSets } from '../../../src/api/resource-set.ts';
import { excessOf } from '../../../src/api/size.ts';

const many = (count, item) => Array.from({ length: count }, () => item);
const keys = (count) => Object.fromEntries(many(count, 0).map((_, i) => [`k${i}`, '1']));
const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });

function unlimited(schema, path) {
  const { type, properties = {}, items, additionalProperties: values } = schema;
  const lacks =
    (type === 'string' && !schema.enum && !schema.maxLength) ||
    (items && schema.maxItems === undefined) ||
    (values && !schema.maxProperties);
  const children = Object.entries({ ...properties, ...(items && { items }), ...(values && { values }) });
  return [...(lacks ? [path] : []), ...children.flatMap(([name, child]) => unlimited(child, `${path}.${name}`))];
}

test.each(DEFINITIONS)('every text, list and map of $kind has a limit', (kind) => {
  const { spec, status = {} } = schemaOf(kind).properties;
  expect([...unlimited(spec, 'spec'), ...unlimited(status, 'status')]).toEqual([]);
});

test.each([
  [AccessRequests, { spec: { token: { roleRefs: many(1000, {}) } } }, undefined],
  [
    AccessRequests,
    { spec: { token: { roleRefs: many(1001, {}) } } },
    /^spec.token.roleRefs: .* 1000 items, and has 1001/,
  ],
  [AccessRequests, { spec: { oidc: { issuer: 'x'.repeat(4096) } } }, undefined],
  [AccessRequests, { spec: { oidc: { issuer: 'x'.repeat(4097) } } }, /^spec.oidc.issuer: .* 4096 characters/],
  [
    AccessRequests,
    { spec: { token: { permissions: many(200, { rules: many(200, {}) }) } } },
    /^spec.token: is too large: one AccessRequest may have 10000 values/,
  ],
  [ClusterRequests, { spec: { requirements: { resources: keys(64) } } }, undefined],
  [ClusterRequests, { spec: { requirements: { resources: keys(65) } } }, /resources: .* 64 keys/],
  [ClusterRequests, { metadata: { labels: keys(10_000) } }, /^metadata.labels: is too large/],
  [ClusterRequests, { metadata: { annotations: { a: 'x'.repeat(262_144) } } }, undefined],
  [ClusterRequests, { status: { phase: 'x'.repeat(500_000) } }, /500000 characters in all/],
  [ClusterRequests, { spec: { requirements: { resources: null }, constructor: [] } }, undefined],
  [ResourceSets, { spec: { resources: [{ data: { a: 'x'.repeat(1_000_000), ...keys(5000) } }] } }, undefined],
  [ResourceSets, { spec: { resources: [nested(200)] } }, /200 levels of nesting/],
])('object %# is measured', (kind, object, expected) => {
  const excess = excessOf(kind, object);
  expect(excess && formatProblem(excess)).toEqual(expected && expect.stringMatching(expected));
});
