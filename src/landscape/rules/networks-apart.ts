import { type ClusterProvider, ClusterProviders } from '../../api/cluster-provider.ts';
import { isA } from '../../api/meta.ts';
import { type ClusterInfo, nameOf } from '../cluster-info.ts';
import { overlap, TUNNEL_NETWORK } from '../networks.ts';
import { addedTo, type Rule, type Violation } from './rule.ts';

const rule = 'networks-apart';

/** kube-controller-manager gives each node a network of this prefix length, and does not start with less. */
const NODE_BITS = 24;

/** A hosted cluster's API server can tell by an address alone whether it is a pod's, a Service's or someone else's. */
export const networksApart: Rule = {
  cluster(cluster, { landscape }): Violation[] {
    const provider = landscape.builtInProviderOf(cluster.object.spec, 'hosted');
    return provider ? [...overlaps(cluster, provider), ...tooSmall(cluster)] : [];
  },

  change({ before, after }, { landscape }): Violation[] {
    if (!isA(ClusterProviders, before) || !isA(ClusterProviders, after)) return [];
    return [...landscape.clusters.values()]
      .filter(({ object }) => landscape.builtInProviderOf(object.spec, 'hosted')?.metadata.name === after.metadata.name)
      .flatMap((cluster) => addedTo(overlaps(cluster, before), overlaps(cluster, after)));
  },
};

function overlaps(cluster: ClusterInfo, provider: ClusterProvider): Violation[] {
  const own = (['podCIDR', 'serviceCIDR'] as const).map((field) => ({
    name: `spec.networking.${field}`,
    cidr: cluster.object.spec.networking?.[field] ?? '',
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
        rule,
        about: `${one.cidr} ${other.cidr}`,
        message: `${one.name} ${one.cidr} of ${nameOf(cluster)} overlaps ${other.cidr}, which is ${other.name}`,
        advice: 'Choose networks that have no address in common.',
      })),
  );
}

function tooSmall(cluster: ClusterInfo): Violation[] {
  const { podCIDR = '' } = cluster.object.spec.networking ?? {};
  if (!(Number(podCIDR.split('/')[1]) > NODE_BITS)) return [];
  const message = `spec.networking.podCIDR ${podCIDR} of ${nameOf(cluster)} is smaller than the /${NODE_BITS} that each node gets`;
  return [{ rule, about: podCIDR, message, advice: 'Choose a larger network, such as a /16.' }];
}
