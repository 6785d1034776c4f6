import { type ClusterProvider, ClusterProviders, classOfProvider } from '../../api/cluster-provider.ts';
import { isA } from '../../api/meta.ts';
import { counted, listed } from '../phrases.ts';
import type { View } from '../view.ts';
import type { Rule, Violation } from './rule.ts';

/** A provider is not deleted, nor its class changed, while Clusters have that class. */
export const providerInUse: Rule = {
  removal: (object, view) => (isA(ClusterProviders, object) ? dependents(object, 'be deleted', view) : []),

  change({ before, after }, view): Violation[] {
    if (!isA(ClusterProviders, before) || !isA(ClusterProviders, after)) return [];
    return classOfProvider(before) === classOfProvider(after) ? [] : dependents(before, 'change its class', view);
  },
};

function dependents(provider: ClusterProvider, deed: string, view: View): Violation[] {
  const clusterClass = classOfProvider(provider);
  // Of two providers with one class, either may go: that is how class-unique is repaired.
  if (view.landscape.providersOf(clusterClass).length > 1) return [];
  // Terminating clusters count: they need their provider to finish.
  const clusters = view
    .ignoring('hold')
    .clusters()
    .filter((cluster) => view.landscape.classOf(cluster.object.spec) === clusterClass)
    .map((cluster) => cluster.key);
  if (clusters.length === 0) return [];
  return [
    {
      rule: 'provider-in-use',
      message: `ClusterProvider ${provider.metadata.name} cannot ${deed} while it serves ${counted(clusters.length, 'Cluster')} of class "${clusterClass}" (${listed(clusters)})`,
      advice: 'Delete those Clusters first, and wait until they are gone.',
    },
  ];
}
