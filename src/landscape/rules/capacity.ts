import { type Amount, formatQuantity } from '../../api/quantity.ts';
import { type ClusterInfo, nameOf } from '../cluster-info.ts';
import { didYouMean } from '../phrases.ts';
import type { Rule, Violation } from './rule.ts';

const rule = 'capacity';

/** No cluster holds more resources than it has. */
export const capacity: Rule = {
  cluster(cluster, view): Violation[] {
    if (!cluster.capacity) return [];
    return [...view.claimsOn(cluster).resources].flatMap(([resource, used]) => {
      const total = cluster.capacity?.get(resource) ?? 0n;
      if (used <= total) return [];
      return {
        rule,
        about: resource,
        message: `${nameOf(cluster)} has ${formatQuantity(total)} ${resource}, but its requests hold ${formatQuantity(used)}`,
        advice: `Give it at least ${formatQuantity(used)}, or delete some of its requests first.`,
      };
    });
  },

  placement({ request, cluster, usage }): Violation[] {
    if (!cluster.capacity) return [];
    const violations: Violation[] = [];
    for (const [resource, wanted] of request.resources) {
      const free = (cluster.capacity.get(resource) ?? 0n) - usage.used(resource);
      if (wanted > 0n && wanted > free) violations.push(new Shortage(cluster, resource, wanted, free));
    }
    return violations;
  },
};

/** A search passes over many full clusters, so the words are made only when someone reads them. */
class Shortage implements Violation {
  readonly rule = rule;

  constructor(
    private readonly cluster: ClusterInfo,
    readonly about: string,
    private readonly wanted: Amount,
    private readonly free: Amount,
  ) {}

  get message(): string {
    const [wanted, free, short] = [this.wanted, this.free > 0n ? this.free : 0n, this.wanted - this.free].map(
      formatQuantity,
    );
    return `${nameOf(this.cluster)} has ${free} ${this.about} free and the request needs ${wanted}, which is ${short} too much`;
  }

  get advice(): string {
    const { capacity } = this.cluster;
    const hint = capacity && !capacity.has(this.about) ? didYouMean(this.about, capacity.keys()) : '';
    return `${hint}Ask for less, or have an administrator raise the capacity.`;
  }
}
