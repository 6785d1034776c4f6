import { classOfProvider } from '../../api/cluster-provider.ts';
import type { Rule, Violation } from './rule.ts';

/** No two providers have one class. */
export const classUnique: Rule = {
  provider(provider, { landscape }): Violation[] {
    const { name } = provider.metadata;
    const clusterClass = classOfProvider(provider);
    const rival = [...landscape.providers.values(), ...landscape.arrivingProviders.values()].find(
      (other) => other.metadata.name !== name && classOfProvider(other) === clusterClass,
    );
    if (!rival) return [];
    return [
      {
        rule: 'class-unique',
        about: clusterClass,
        message: `ClusterProvider ${name} has class "${clusterClass}", which ClusterProvider ${rival.metadata.name} already serves`,
        advice: 'Give it another spec.class, or delete the other provider first.',
      },
    ];
  },
};
