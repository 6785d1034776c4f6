import { isDeepStrictEqual } from 'node:util';
import type { Guard, Objections } from '../../admission/hook.ts';
import type { Call } from '../../admission/review.ts';
import { Clusters } from '../../api/cluster.ts';
import { isA, isTerminating } from '../../api/meta.ts';
import { isolatesNodes, Purposes } from '../../api/purpose.ts';
import { EVERYWHERE, ResourceSets, UNINSTALL } from '../../api/resource-set.ts';
import { ResourceSyncs } from '../../api/resource-sync.ts';
import type { State } from '../../state/state.ts';
import { confirms, selectionOf } from '../model/confirmation.ts';
import {
  type Loss,
  lossByPurpose,
  lossBySet,
  reachOf,
  refusalOf,
  SET_IN_USE,
  type SyncedClusters,
} from '../model/set-in-use.ts';
import { ownNamespace } from '../model/values.ts';

/** `set-in-use`: a write that takes a set off clusters carries the annotation that confirms it. */
export const guardSetsInUse: Guard = async (call, state) => {
  const loss = await lossBy(call, state);
  if (!loss) return spentConfirmation(call);
  if (!confirms(call.object, loss.confirmation)) return { violations: [refusalOf(loss)] };
  return { warnings: [`${SET_IN_USE}: this uninstalls ${reachOf(loss)}.`], trail: { uninstalls: reachOf(loss) } };
};

async function lossBy({ operation, object, before }: Call, state: State): Promise<Loss | undefined> {
  if (isA(ResourceSets, object)) {
    if (operation === 'DELETE' && !isTerminating(object)) return lossBySet(object, undefined, await clustersIn(state));
    if (before && isA(ResourceSets, before)) return lossBySet(before, object, await clustersIn(state));
  }
  if (isA(Purposes, object) && before && isA(Purposes, before) && isolatesNodes(before) && !isolatesNodes(object)) {
    const synced = await clustersIn(state);
    return lossByPurpose(object, state.cache.of(ResourceSets).values(), synced);
  }
  return undefined;
}

/** It would let the set be deleted, or go back to the narrower selection, unasked. */
function spentConfirmation({ operation, object, before }: Call): Objections | undefined {
  if (operation === 'DELETE' || !isA(ResourceSets, object)) return undefined;
  const earlier = before && isA(ResourceSets, before) ? before : undefined;
  if (earlier && isDeepStrictEqual(earlier.spec, object.spec)) return undefined;
  const isSpent = earlier && confirms(object, selectionOf(earlier)) && !confirms(object, selectionOf(object));
  if (!isSpent && !confirms(object, EVERYWHERE)) return undefined;
  return { warnings: [`${SET_IN_USE}: the annotation ${UNINSTALL} confirms another change than this one. Remove it.`] };
}

async function clustersIn({ cache, landscape }: State): Promise<SyncedClusters> {
  await cache.filled(ResourceSets, ResourceSyncs);
  return {
    clusters: cache.of(Clusters).values(),
    purposes: landscape.purposes,
    statusOf: ({ metadata }) => cache.of(ResourceSyncs).get(`${ownNamespace(metadata)}/${metadata.name}`)?.status,
  };
}
