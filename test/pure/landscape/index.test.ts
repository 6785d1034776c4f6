import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keyOf } from '../../../src/api/meta.ts';
import { index, unindex } from '../../../src/landscape/indexing.ts';
import { Landscape } from '../../../src/landscape/landscape.ts';
import { stored } from '../../support/index-of.ts';
import { needs } from '../../support/objects.ts';
import { answered, claimed, granted, pinned, terminating } from './fixtures.ts';

const CLUSTERS = ['a', 'b'];
const REQUESTS = ['x', 'y', 'z'];

const anyCluster = fc
  .tuple(fc.constantFrom(...CLUSTERS), fc.subarray(REQUESTS))
  .map(([name, tenants]) => claimed(name, {}, tenants));
const anyRequest = fc
  .record({
    make: fc.constantFrom(answered, pinned, granted),
    name: fc.constantFrom(...REQUESTS),
    target: fc.constantFrom(...CLUSTERS),
    cpu: fc.nat(3),
    metadata: fc.constantFrom({}, terminating, { uid: undefined }),
  })
  .map(({ make, name, target, cpu, metadata }) =>
    make(name, 'w', target, needs({ cpu }), 'uid' in metadata ? { uid: `reborn-${name}` } : metadata),
  );

/** The design's definition, computed the slow way. */
function plainUsage(objects, name) {
  const claims =
    objects.find(({ metadata }) => metadata.name === name)?.metadata.finalizers.map((claim) => claim.split('/')[1]) ??
    [];
  const requests = objects.filter(({ kind }) => kind === 'ClusterRequest');
  const counted = requests.filter(
    ({ metadata, spec }) =>
      claims.includes(metadata.uid) || (spec.clusterRef.name === name && !metadata.deletionTimestamp),
  );
  const orphans = claims.filter((uid) => !requests.some(({ metadata }) => metadata.uid === uid));
  return {
    tenants: [...counted.map(({ metadata }) => keyOf(metadata)), ...orphans].sort(),
    cpu: BigInt(counted.reduce((sum, { spec }) => sum + spec.requirements.resources.cpu, 0)) * 10n ** 9n,
  };
}

test('usage kept up change by change equals usage counted afresh', () => {
  const changes = fc.array(fc.tuple(fc.oneof(anyCluster, anyRequest).map(stored), fc.nat(3)), {
    maxLength: 30,
    size: 'max',
  });
  fc.assert(
    fc.property(changes, (steps) => {
      const landscape = new Landscape();
      const present = new Map();
      for (const [object, keep] of steps) {
        (keep ? index : unindex)(landscape, object);
        if (keep) present.set(object.metadata.name, object);
        else present.delete(object.metadata.name);
        for (const name of CLUSTERS) {
          const usage = landscape.usageOf(`default/${name}`);
          expect({ tenants: usage.tenants.map(({ id }) => id).sort(), cpu: usage.used('cpu') }).toEqual(
            plainUsage([...present.values()], name),
          );
        }
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
