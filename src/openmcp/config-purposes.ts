import { type ClusterRequest, ClusterRequests } from '../api/cluster-request.ts';
import { MADE_FROM } from '../api/config-file.ts';
import { Policies } from '../api/policy.ts';
import { type Purpose, Purposes } from '../api/purpose.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Change } from '../runtime/cache.ts';
import { atStart, controller, EVERYTHING, on, onChangeOf, type Targets } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';
import { CONFIG_POLICY, planPurposes } from './model/plan.ts';

const fieldManager = 'berth-config';

/**
 * Makes the Purposes follow a config, from live reads.
 * `berth` must be Berth's service account, whose writes skip the webhooks.
 */
export async function applyConfig(
  berth: KubeClient,
  wanted: readonly Purpose[],
  report: (line: string) => void,
): Promise<void> {
  // An apply, not a create: for a few seconds after a CRD is established, the API server delays each of those by two.
  if (!(await berth.get(Policies, CONFIG_POLICY.metadata))) {
    await berth.apply(Policies, CONFIG_POLICY, { fieldManager });
    report(`Created Policy ${CONFIG_POLICY.metadata.name}.`);
  }
  const { create, replace, unmapped, foreign } = planPurposes(wanted, (await berth.list(Purposes)).items);
  for (const purpose of create) {
    await berth.apply(Purposes, purpose, { fieldManager, force: false });
    report(`Created Purpose ${purpose.metadata.name} from the config.`);
  }
  for (const purpose of replace) {
    await berth.replace(Purposes, purpose);
    report(`Updated Purpose ${purpose.metadata.name} from the config.`);
  }
  for (const name of foreign) {
    report(
      `The mapping for ${name} has no effect: that Purpose is the administrator's. To hand it to the config, label it ${MADE_FROM}=config.`,
    );
  }
  for (const { metadata } of unmapped) {
    const { name, uid, resourceVersion } = metadata;
    if ((await berth.list(ClusterRequests, { fieldSelector: `spec.purpose=${name}` })).items.length > 0) {
      report(`Purpose ${name} is no longer mapped. It stays until its last request is gone.`);
    } else {
      await berth.delete(Purposes, metadata, { uid, resourceVersion });
      report(`Deleted Purpose ${name}, which is no longer mapped.`);
    }
  }
}

/** Applies `state.config` once, and returns what it logged. Lines that were `said` last time are not logged again. */
export async function applyLiveConfig(state: State, said: ReadonlySet<string> = new Set()): Promise<Set<string>> {
  const lines = new Set<string>();
  await applyConfig(state.client, state.config.purposes, (line) => {
    if (!said.has(line)) state.log.info(line);
    lines.add(line);
  });
  return lines;
}

/** Applies `state.config` again whenever it, or what was made from it, changes. */
export const configController = controller('config', (state: State) => {
  const { landscape, config } = state;
  let said = new Set<string>();

  function wasLastOfUnmapped({ object: { spec }, next }: Change<ClusterRequest>): Targets {
    const mayBeUnmapped = !next && !config.purposes.some(({ metadata }) => metadata.name === spec.purpose);
    return (
      mayBeUnmapped && landscape.purposes.get(spec.purpose)?.metadata.labels?.[MADE_FROM] === 'config' && EVERYTHING
    );
  }

  return {
    watches: [atStart(), onChangeOf(config), on(Purposes), on(Policies), on(ClusterRequests, wasLastOfUnmapped)],
    async reconcile(): Promise<undefined> {
      said = await applyLiveConfig(state, said);
    },
  };
});
