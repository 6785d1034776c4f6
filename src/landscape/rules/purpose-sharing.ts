import type { Catalog } from '../catalog.ts';
import { type ClusterInfo, nameOf } from '../cluster-info.ts';
import { hasPurpose, purposesOf } from '../usage.ts';
import type { Rule, Violation } from './rule.ts';

/** A Cluster's purposes may all stand together. */
export const purposeSharing: Rule = {
  cluster: (cluster, { landscape }) =>
    cluster.purposes.flatMap((one, index) =>
      cluster.purposes.slice(index + 1).flatMap((other) => check(cluster, one, other, landscape)),
    ),

  placement({ request, cluster, usage }, { landscape }): Violation[] {
    if (hasPurpose(cluster, usage, request.purpose)) return [];
    return purposesOf(cluster, usage).flatMap((present) => check(cluster, present, request.purpose, landscape));
  },
};

function check(cluster: ClusterInfo, one: string, other: string, catalog: Catalog): Violation[] {
  const objectors = [objection(one, other, catalog), objection(other, one, catalog)].flat();
  if (objectors.length === 0) return [];
  return [
    {
      rule: 'purpose-sharing',
      about: [one, other].sort().join(' '),
      message: `${nameOf(cluster)} cannot have both purposes "${one}" and "${other}": ${objectors.join(', and ')}`,
      advice: 'Use separate clusters, or list each purpose in spec.sharesWith of the other.',
    },
  ];
}

/** A purpose without a Purpose has no say; known-purpose reports it. */
function objection(name: string, other: string, catalog: Catalog): string[] {
  const purpose = catalog.purposes.get(name);
  const agrees = !purpose || purpose.spec.sharesWith?.some((entry) => entry === '*' || entry === other);
  return agrees ? [] : [`${name} does not share with ${other}`];
}
