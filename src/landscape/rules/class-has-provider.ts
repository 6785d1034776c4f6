import { ClusterProfiles } from '../../api/cluster-profile.ts';
import { ClusterProviders, classOfProvider } from '../../api/cluster-provider.ts';
import { isTerminating } from '../../api/meta.ts';
import type { Catalog } from '../catalog.ts';
import { nameOf } from '../cluster-info.ts';
import { didYouMean } from '../phrases.ts';
import type { Rule, Violation } from './rule.ts';

const rule = 'class-has-provider';

/** A Cluster's class has a provider, and its profile belongs to that provider. */
export const classHasProvider: Rule = {
  cluster(cluster, { landscape }): Violation[] {
    const { spec } = cluster.object;
    const clusterClass = landscape.classOf(spec);
    if (!clusterClass) return [classUnknown(nameOf(cluster), spec.profile, landscape)];

    const providers = landscape.providersOf(clusterClass).filter((provider) => !isTerminating(provider));
    if (providers.length === 0) {
      const classes = [...landscape.providers.values()].map(classOfProvider);
      return [
        {
          rule,
          message: `${nameOf(cluster)} has class "${clusterClass}", which no ClusterProvider serves`,
          advice: `${didYouMean(clusterClass, classes)}Create a ClusterProvider for it, or use a class from "kubectl get clusterproviders".`,
          doubt: { kind: ClusterProviders, ref: { name: clusterClass } },
        },
      ];
    }

    const owner = landscape.profiles.get(spec.profile ?? '')?.spec.providerRef.name;
    if (owner === undefined || providers.some((provider) => provider.metadata.name === owner)) return [];
    return [
      {
        rule,
        about: 'profile',
        message: `${nameOf(cluster)} has class "${clusterClass}", but its profile "${spec.profile}" belongs to ClusterProvider ${owner}`,
        advice: 'Give only one of class and profile: Berth fills in the other.',
      },
    ];
  },
};

function classUnknown(cluster: string, profileName: string | undefined, catalog: Catalog): Violation {
  if (!profileName) {
    return {
      rule,
      message: `${cluster} has neither a class nor a profile`,
      advice: 'Set spec.class to a class from "kubectl get clusterproviders".',
    };
  }
  const provider = catalog.profiles.get(profileName)?.spec.providerRef.name;
  if (provider === undefined) {
    return {
      rule,
      message: `${cluster} has profile "${profileName}", which no provider offers`,
      advice: `${didYouMean(profileName, catalog.profiles.keys())}Use one from "kubectl get clusterprofiles", or give spec.class.`,
      doubt: { kind: ClusterProfiles, ref: { name: profileName } },
    };
  }
  return {
    rule,
    message: `${cluster} has profile "${profileName}", whose ClusterProvider ${provider} does not exist`,
    advice: 'Create that provider, or use another profile.',
    doubt: { kind: ClusterProviders, ref: { name: provider } },
  };
}
