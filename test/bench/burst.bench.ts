import { setTimeout } from 'node:timers/promises';
import { startLandscape } from '../support/landscape.ts';
import { namespace, provider, purpose } from '../support/objects.ts';
import { burst } from './burst.ts';
import { CLIENTS } from './clients.ts';
import { writesSoFar } from './gauges.ts';
import { startPeer } from './peer.ts';
import { compare, percentile, type Row, ratioAtMost } from './row.ts';
import { registerSides } from './sides.ts';

const [REQUESTS, WARM_UP] = [1000, 300];
const TENANCY_COUNT = 20;
const REST_S = 10;

export async function run({ peer: program, rounds }: { peer?: string; rounds: string }): Promise<Row[]> {
  // Each round has a purpose of its own, so it starts with no cluster. The first one warms up.
  const purposes = Array.from({ length: Number(rounds) + 1 }, (_, round) => `round-${round}`);
  const land = await startLandscape();
  const mapping = { tenancyCount: TENANCY_COUNT, template: { spec: { profile: 'inert', tenancy: 'Shared' } } };
  const peer = program && (await startPeer(program, Object.fromEntries(purposes.map((name) => [name, mapping]))));
  try {
    const berth = await land.spawnReplica([]);
    const spec = { tenancyCount: TENANCY_COUNT, addPurpose: false, template: { spec: { class: 'inert' } } };
    await land.create(namespace('berth'), provider('inert'), ...purposes.map((name) => purpose(name, spec)));
    await registerSides(land, { berth: berth.port });
    await peer?.admin.request('POST', '/api/v1/namespaces', { body: namespace('berth') });

    const [ours, theirs] = [[], []];
    for (const [round, name] of purposes.entries()) {
      const count = round === 0 ? WARM_UP : REQUESTS;
      ours.push(await burst(land.admin, name, count));
      if (peer) theirs.push(await burst(peer.admin, name, count));
    }
    const before = await writesSoFar(land.admin);
    await setTimeout(REST_S * 1000);
    const atRest = (await writesSoFar(land.admin)) - before;
    return [
      ...(peer ? againstPeer(ours.slice(1), theirs.slice(1)) : alone(ours.slice(1))),
      writesRow(ours.slice(1)),
      { work: `Writes in ${REST_S} s of rest`, measured: String(atRest), target: '0', met: atRest === 0 },
    ];
  } finally {
    await peer?.stop();
    await land.stop();
  }
}

const RATE = `${REQUESTS} requests from ${CLIENTS} clients, until all are Granted`;
const WAIT = 'In that burst, p99 until the client knows its cluster';

function againstPeer(ours, theirs): Row[] {
  const [rates, waits] = [({ rate }) => [rate], ({ waits }) => waits].map((of) => [ours.map(of), theirs.map(of)]);
  const { ratio, text } = compare(...rates, { unit: 'a second' });
  return [
    { work: `${RATE}, to the Go operator`, measured: text, target: '3× or more', met: ratio >= 3 },
    ratioAtMost(0.1, `${WAIT}, to the Go operator`, compare(...waits, { share: 0.99 })),
  ];
}

function alone(ours): Row[] {
  const rate = percentile(
    ours.map((round) => round.rate),
    0.5,
  );
  const wait = percentile(
    ours.flatMap((round) => round.waits),
    0.99,
  );
  return [
    { work: RATE, measured: `${rate.toFixed(0)} a second`, target: 'needs --peer' },
    { work: WAIT, measured: `${wait.toFixed(0)} ms`, target: 'needs --peer' },
  ];
}

function writesRow(ours): Row {
  const most = Math.max(...ours.map(({ writesEach }) => writesEach));
  return {
    work: "Berth's writes for each request in that burst",
    measured: most.toFixed(2),
    target: '1.3',
    met: most <= 1.3,
  };
}
