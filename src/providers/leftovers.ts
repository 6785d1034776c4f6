import { Clusters } from '../api/cluster.ts';
import { type BuiltIn, ClusterProviders } from '../api/cluster-provider.ts';
import { LEFT_BEHIND } from '../api/deletion.ts';
import {
  after,
  atStart,
  type Controller,
  controller,
  done,
  EVERYTHING,
  type Outcome,
  on,
} from '../runtime/controller.ts';
import { setLost } from '../state/lost-clusters.ts';
import type { State } from '../state/state.ts';
import type { Driver, Leftover } from './driver.ts';

/** Nothing tells when an administrator has cleared one away. */
const RECHECK_MS = 30_000;

/** Reports what a driver holds for Clusters that are gone, and keeps their names from being given out again. */
export function leftoverController(builtIn: BuiltIn, driver: Driver): Controller<State> {
  return controller(`${builtIn}-leftovers`, (state: State) => {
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
        const conditions = provider.status?.conditions?.filter(({ type }) => type !== LEFT_BEHIND);
        if (messages.length > 0) await cache.setStatus(ClusterProviders, provider, {}, observed);
        else await cache.setStatus(ClusterProviders, provider, { conditions });
      }
      return messages.length > 0 ? after(RECHECK_MS) : done;
    }

    const comesOrGoes = on(Clusters, ({ next, previous }) => !(next && previous) && EVERYTHING);
    return { watches: [atStart(), comesOrGoes, on(ClusterProviders)], reconcile };
  });
}

function describe({ what, cluster, advice }: Leftover): string {
  return `${what} holds the data of ${cluster ? `Cluster ${cluster}, which` : 'a Cluster that'} is gone. ${advice}`;
}
