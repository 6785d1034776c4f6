import type { ClusterInfo } from './cluster-info.ts';
import type { Unsettled } from './cluster-tags.ts';
import type { Landscape } from './landscape.ts';
import { hasSorted } from './sorted.ts';
import { hasPurpose, type Tenant, Usage } from './usage.ts';

/**
 * The landscape as one decision sees it. A request does not compete with itself, and asking again with a basis
 * left out tells whether only that basis is in the way. Valid until the landscape next changes.
 */
export class View {
  readonly landscape: Landscape;
  readonly #self: string | undefined;
  readonly #ignored: readonly Unsettled[];
  readonly #serving = new Map<string, readonly string[]>();

  constructor(landscape: Landscape, leaveOut: { request?: string; bases?: readonly Unsettled[] } = {}) {
    this.landscape = landscape;
    this.#self = leaveOut.request;
    this.#ignored = leaveOut.bases ?? [];
  }

  ignoring(...bases: Unsettled[]): View {
    return new View(this.landscape, { request: this.#self, bases: [...this.#ignored, ...bases] });
  }

  get countsHolds(): boolean {
    return !this.#ignored.includes('hold');
  }

  usageOf(clusterKey: string): Usage {
    return this.landscape.usageOf(clusterKey).without(this.#self, this.#ignored);
  }

  /** The keys of the clusters whose usage may not be the landscape's. */
  differing(): string[] {
    const left = this.#ignored.flatMap((basis) => this.landscape.tagged(`has ${basis}`));
    return this.#self === undefined ? left : [...left, ...this.landscape.clustersCounting(this.#self)];
  }

  /** What the claims on this very object add up to. It need not be the stored one. */
  claimsOn(cluster: ClusterInfo): Usage {
    return new Usage(
      [...cluster.claims].flatMap((uid): Tenant[] => {
        const request = this.landscape.requestByUid(uid);
        return request ? [{ id: request.key, basis: 'claim', request }] : [];
      }),
    );
  }

  /** A plan exists only through its tenants. */
  cluster(key: string): ClusterInfo | undefined {
    const cluster = this.landscape.clusters.get(key);
    return cluster && this.#exists(cluster) ? cluster : undefined;
  }

  clusters(): ClusterInfo[] {
    return [...this.landscape.clusters.values()].filter((cluster) => this.#exists(cluster));
  }

  /** The keys of the clusters that have a purpose or are about to, and are not being deleted. Sorted. */
  serving(purpose: string): readonly string[] {
    const keys = this.#serving.get(purpose) ?? this.#findServing(purpose);
    this.#serving.set(purpose, keys);
    return keys;
  }

  #findServing(purpose: string): readonly string[] {
    const { landscape } = this;
    const known = landscape.tagged(`serves ${purpose}`);
    const serves = (cluster: ClusterInfo | undefined): boolean =>
      cluster !== undefined && !cluster.terminating && hasPurpose(cluster, this.usageOf(cluster.key), purpose);
    const gone = new Set(this.differing().filter((key) => hasSorted(known, key) && !serves(this.cluster(key))));
    const arriving = this.countsHolds ? [...landscape.arrivingClusters.values()].filter(serves) : [];
    if (gone.size === 0 && arriving.length === 0) return known;
    return [...new Set([...known.filter((key) => !gone.has(key)), ...arriving.map(({ key }) => key)])].sort();
  }

  #exists(cluster: ClusterInfo): boolean {
    return !cluster.planned || this.usageOf(cluster.key).size > 0;
  }
}
