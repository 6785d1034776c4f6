import type { ClusterSpec } from '../../api/cluster.ts';
import { type ClusterProfile, ClusterProfiles } from '../../api/cluster-profile.ts';
import { type ClusterProvider, ClusterProviders, classOfProvider } from '../../api/cluster-provider.ts';
import { isDeletionConfirmed } from '../../api/deletion.ts';
import { isA } from '../../api/meta.ts';
import { counted, listed } from '../phrases.ts';
import type { View } from '../view.ts';
import { onPurpose } from './on-purpose.ts';
import type { Rule, Violation } from './rule.ts';

const ADVICE = 'Delete those Clusters first, and wait until they are gone.';

/** A provider is not deleted, nor its class changed, while Clusters have that class. Nor is a profile that they name. */
export const providerInUse: Rule = {
  removal(object, view): Violation[] {
    if (isDeletionConfirmed(object)) return [];
    if (isA(ClusterProfiles, object)) return usersOf(object, view);
    if (!isA(ClusterProviders, object)) return [];
    return dependents(object, 'be deleted', `${ADVICE} ${onPurpose(ClusterProviders, object)}`, view);
  },

  change({ before, after }, view): Violation[] {
    if (!isA(ClusterProviders, before) || !isA(ClusterProviders, after)) return [];
    if (classOfProvider(before) === classOfProvider(after)) return [];
    return dependents(before, 'change its class', ADVICE, view);
  },
};

function dependents(provider: ClusterProvider, deed: string, advice: string, view: View): Violation[] {
  const clusterClass = classOfProvider(provider);
  // Of two providers with one class, either may go: that is how class-unique is repaired.
  if (view.landscape.providersOf(clusterClass).length > 1) return [];
  const clusters = clustersWhere((spec) => view.landscape.classOf(spec) === clusterClass, view);
  if (clusters.length === 0) return [];
  const message = `ClusterProvider ${provider.metadata.name} cannot ${deed} while it serves ${counted(clusters.length, 'Cluster')} of class "${clusterClass}" (${listed(clusters)})`;
  return [{ rule: 'provider-in-use', message, advice }];
}

function usersOf(profile: ClusterProfile, view: View): Violation[] {
  const { name } = profile.metadata;
  const clusters = clustersWhere((spec) => spec.profile === name, view);
  if (clusters.length === 0) return [];
  const message = `ClusterProfile ${name} cannot be deleted while it is the profile of ${counted(clusters.length, 'Cluster')} (${listed(clusters)})`;
  return [{ rule: 'provider-in-use', message, advice: `${ADVICE} ${onPurpose(ClusterProfiles, profile)}` }];
}

/** Terminating clusters count: they need their provider to finish. */
function clustersWhere(depends: (spec: ClusterSpec) => boolean, view: View): string[] {
  return view
    .ignoring('hold')
    .clusters()
    .filter(({ object }) => depends(object.spec))
    .map(({ key }) => key);
}
