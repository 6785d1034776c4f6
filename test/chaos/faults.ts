import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { renderKubeconfig } from '../../src/documents/kubeconfig.ts';
import { ApiProxy } from '../support/api-proxy.ts';
import { newIdentity } from '../support/certificates.ts';
import type { TestLandscape } from '../support/landscape.ts';

const KINDS = ['kill', 'pause', 'restart', 'stall'];

/** Each four faults in a row are one of each kind. The longest pause and stall outlast the Lease. */
export function planFaults(seed: number, count: number) {
  const details = fc.record({
    ofLeader: fc.constantFrom(true, true, false),
    seconds: fc.constantFrom(1, 2, 4, 17),
    inPlace: fc.boolean(),
  });
  const round = fc.tuple(fc.shuffledSubarray(KINDS, { minLength: 4 }), fc.tuple(details, details, details, details));
  const rounds = fc.sample(round, { seed, numRuns: Math.ceil(count / 4), unbiased: true });
  return rounds.flatMap(([kinds, each]) => kinds.map((kind, i) => ({ kind, ...each[i] }))).slice(0, count);
}

/** Two replicas, each with a way to the API server of its own, and what can be done to them. */
export class Stage {
  /** From when until when some replica's watches said nothing. */
  readonly stalls: { from: number; until: number }[] = [];
  /** Replicas that ended although nobody killed them. */
  readonly crashes: string[] = [];
  readonly #seats = [];

  constructor(private readonly land: TestLandscape) {}

  async open() {
    const { ca, ...serving } = await newIdentity();
    for (const name of ['a', 'b']) {
      const proxy = Object.assign(new ApiProxy(this.land.plane, serving), { keepsTokens: true });
      const seat = { proxy, kubeconfig: join(this.land.plane.dir, `kubeconfig-${name}`) };
      this.#seats.push(seat);
      const user = { token: this.land.account.token };
      await writeFile(seat.kubeconfig, renderKubeconfig({ name, server: await proxy.listen(), ca, user }));
      await this.#spawn(seat);
    }
  }

  /** Says what it did. A stall goes on through the faults that follow. */
  async inflict({ kind, ofLeader, seconds, inPlace }, holder: string | undefined): Promise<string> {
    if (kind === 'restart') {
      await this.land.plane.restartApiServer();
      this.heal();
      return 'restarted the API server';
    }
    const leads = ({ replica }) => holder?.endsWith(`:${replica.port}`) ?? false;
    const seat = this.#seats.find((each) => leads(each) === ofLeader) ?? this.#seats[0];
    const who = leads(seat) ? 'the leader' : 'a follower';
    const { replica, proxy } = seat;
    const { child, exited } = replica.running;

    if (kind === 'kill') {
      child.kill('SIGKILL');
      await exited;
      await replica.stop();
      // A container that restarts in its pod has its old address, and so its old identity.
      await this.#spawn(seat, inPlace ? replica.port : undefined);
      return `killed ${who}, and started it ${inPlace ? 'in place' : 'elsewhere'}`;
    }
    if (kind === 'pause') {
      child.kill('SIGSTOP');
      await sleep(seconds * 1000);
      child.kill('SIGCONT');
      return `paused ${who} for ${seconds} s`;
    }
    proxy.stallWatches();
    this.stalls.push({ from: Date.now(), until: Date.now() + seconds * 1000 });
    setTimeout(() => proxy.endWatches(), seconds * 1000).unref();
    return `stalled the watches of ${who} for ${seconds} s`;
  }

  heal() {
    for (const { proxy } of this.#seats) proxy.endWatches();
  }

  close() {
    for (const { proxy } of this.#seats) proxy.close();
  }

  async #spawn(seat, port?: number) {
    seat.replica = await this.land.spawnReplica(['--controllers=scheduler', `--kubeconfig=${seat.kubeconfig}`], port);
    const { running } = seat.replica;
    void running.exited.then((code) => code !== null && this.crashes.push(`A replica ended: ${running.stderr}`));
  }
}
