import { nameOf } from '../cluster-info.ts';
import { overlap, TUNNEL_NETWORK } from '../networks.ts';
import type { Rule, Violation } from './rule.ts';

/** A hosted cluster's API server can tell by an address alone whether it is a pod's, a Service's or someone else's. */
export const networksApart: Rule = {
  cluster(cluster, { landscape }): Violation[] {
    const { spec } = cluster.object;
    const provider = landscape.builtInProviderOf(spec, 'hosted');
    if (!provider) return [];
    const own = (['podCIDR', 'serviceCIDR'] as const).map((field) => ({
      name: `spec.networking.${field}`,
      cidr: spec.networking?.[field] ?? '',
    }));
    const taken = [
      { name: 'the network of the tunnel', cidr: TUNNEL_NETWORK },
      ...(provider.spec.hosted?.directNetworks ?? []).map((cidr) => ({
        name: `a direct network of ClusterProvider ${provider.metadata.name}`,
        cidr,
      })),
    ];
    return own.flatMap((one, index) =>
      [...own.slice(index + 1), ...taken]
        .filter(({ cidr }) => overlap(one.cidr, cidr))
        .map((other) => ({
          rule: 'networks-apart',
          about: `${one.cidr} ${other.cidr}`,
          message: `${one.name} ${one.cidr} of ${nameOf(cluster)} overlaps ${other.cidr}, which is ${other.name}`,
          advice: 'Choose networks that have no address in common.',
        })),
    );
  },
};
