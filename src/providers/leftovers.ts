import { Clusters } from '../api/cluster.ts';
import { type BuiltIn, ClusterProviders } from '../api/cluster-provider.ts';
import { withConditions } from '../api/conditions.ts';
import { LEFT_BEHIND } from '../api/deletion.ts';
import { type Outcome, WorkQueue } from '../runtime/queue.ts';
import { setLost } from '../state/lost-clusters.ts';
import type { State } from '../state/state.ts';
import type { Driver, Leftover } from './driver.ts';

/** Nothing tells when an administrator has cleared one away. */
const RECHECK_MS = 30_000;

/** Reports what a driver holds for Clusters that are gone, and keeps their names from being given out again. */
export function runLeftovers(builtIn: BuiltIn, driver: Driver, state: State, leading: AbortSignal): Promise<void> {
  const { cache, landscape, events, log } = state;
  let reported: string[] = [];

  async function reconcile(): Promise<Outcome> {
    const leftovers = (await driver.leftovers?.()) ?? [];
    for (const { cluster } of leftovers) {
      if (cluster && !cache.of(Clusters).get(cluster)) await setLost(cluster, true, state);
    }
    const messages = leftovers.map(describe);
    const providers = [...landscape.providers.values()].filter(({ spec }) => spec.builtIn === builtIn);
    for (const message of messages.filter((one) => !reported.includes(one))) {
      log.warn({ provider: builtIn }, message);
      for (const provider of providers) events.record(provider, { type: 'Warning', reason: LEFT_BEHIND, message });
    }
    reported = messages;

    const observed = {
      type: LEFT_BEHIND,
      status: 'True',
      reason: 'ClusterGone',
      message: messages.join('\n'),
    } as const;
    for (const provider of providers) {
      const known = provider.status?.conditions;
      const conditions =
        messages.length > 0
          ? withConditions(known, [observed], new Date())
          : known?.filter(({ type }) => type !== LEFT_BEHIND);
      await cache.setStatus(ClusterProviders, provider, { conditions });
    }
    return messages.length > 0 ? { againAfterMs: RECHECK_MS } : undefined;
  }

  const queue = new WorkQueue({ name: `${builtIn}-leftovers`, log, workers: 1, reconcile });
  const again = (): void => queue.add(builtIn);
  cache.watch(Clusters, leading, ({ next, previous }) => (next && previous ? undefined : again()));
  cache.watch(ClusterProviders, leading, again);
  again();
  return queue.run(leading);
}

function describe({ what, cluster, advice }: Leftover): string {
  return `${what} holds the data of ${cluster ? `Cluster ${cluster}, which` : 'a Cluster that'} is gone. ${advice}`;
}
