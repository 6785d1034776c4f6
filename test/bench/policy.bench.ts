import assert from 'node:assert';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { Policies } from '../../src/api/policy.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startLandscape } from '../support/landscape.ts';
import { cluster, namespace, needs, policy, provider, purpose, request } from '../support/objects.ts';
import { compare, type Row, ratioAtMost } from './row.ts';
import { interleave, registerSides } from './sides.ts';

const CLUSTERS = 300;
const ROUNDS = 20;

const EXPRESSIONS = {
  ClusterRequest: [
    "object.metadata.name != 'forbidden'",
    "quantity(object.spec.requirements.resources.cpu) <= quantity('8')",
    "object.metadata.name.matches('^[a-z][a-z0-9-]*$')",
    "object.spec.?requirements.?class.orValue('inert') in ['inert', 'local']",
    "object.metadata.labels.all(key, !key.startsWith('internal.'))",
  ],
  Placement: [
    "!('eu' in namespaceObject.metadata.labels) || cluster.metadata.labels.region == 'eu'",
    "cluster.spec.class in ['inert', 'local']",
    'request.spec.purpose in cluster.spec.purposes',
    "!('retired' in cluster.metadata.labels)",
    "quantity(cluster.spec.capacity.cpu) >= quantity('4')",
  ],
};

const rules = Object.entries(EXPRESSIONS)
  .flatMap(([kind, expressions]) => expressions.map((expression) => ({ kinds: [kind], expression })))
  .map((rule, index) => ({ name: `rule-${index}`, ...rule }));

/** A Policy applies to the whole landscape, so the two sides take turns in time: it comes and goes in every round. */
export async function run(): Promise<Row[]> {
  const land = await startLandscape();
  try {
    const berth = await land.spawnReplica();
    await land.create(namespace('berth'), provider('inert'), purpose('workload'));
    for (let i = 0; i < CLUSTERS; i++) {
      await land.create(cluster(`fleet-${i}`, { class: 'inert', purposes: ['workload'], capacity: { cpu: 16 } }));
      await land.create(request(`fleet-${i}`, 'workload', needs({ cpu: 1 + (i % 12) })));
    }
    await land.granted(`fleet-${CLUSTERS - 1}`);
    await registerSides(land, { berth: berth.port });

    const dryRun = (name) =>
      land.admin.create(ClusterRequests, request(`berth/${name}`, 'workload', needs({ cpu: '250m' })), {
        dryRun: true,
      });
    const isEnforced = () =>
      dryRun('forbidden').then(
        () => false,
        ({ message }) => message.includes('rule-0'),
      );
    const times = { with: [], without: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const [side, rounds] of Object.entries(times)) {
        await (side === 'with' ? land.create(policy('ten', { rules })) : land.remove(Policies, 'ten'));
        await waitUntil(`Berth is ${side} the Policy`, async () => (await isEnforced()) === (side === 'with'));
        const warmUp = round === 0 ? 1000 : 20;
        const [[measured]] = await interleave([() => dryRun('probe')], { warmUp, rounds: 1, each: 100 });
        rounds.push(measured);
      }
    }
    assert.match((await dryRun('probe')).spec.clusterRef.name, /^fleet-/);

    const work = `Dry-run create among ${CLUSTERS} clusters, p50 with ${rules.length} CEL rules to none`;
    return [ratioAtMost(1.1, work, compare(times.with, times.without))];
  } finally {
    await land.stop();
  }
}
