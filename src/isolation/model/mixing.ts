import { keyOf } from '../../api/meta.ts';
import type { PodOutline } from '../../api/nodes.ts';
import { isDedicatedTo } from './marks.ts';
import { Occupancy, type Population } from './occupancy.ts';
import { nodeOf, toleratesIsolation } from './pods.ts';
import type { IsolatedOwner, Owner } from './tenants.ts';

export interface MixedNode {
  node: string;
  takenBy: IsolatedOwner | undefined;
  /** The keys of each owner's pods there. */
  pods: Map<Owner, string[]>;
}

/** A pod on a node that is taken by, or dedicated to, somebody else. */
export interface Intruder {
  pod: string;
  node: string;
  owner: Owner;
  /** Undefined on a node that is only dedicated. */
  takenBy: IsolatedOwner | undefined;
  /** Whether a toleration let it in. If not, it named the node itself, or was bound before the taint was there. */
  tolerates: boolean;
}

/** Where isolation does not hold. */
export function findMixing(population: Population): { mixed: MixedNode[]; intruders: Intruder[] } {
  const occupancy = Occupancy.of(population);
  const mixed = new Map<string, MixedNode>();
  const intruders: Intruder[] = [];
  for (const pod of population.pods) {
    const [node, owner] = [nodeOf(pod), occupancy.ownerOf(pod)];
    if (!node || !owner) continue;
    const { owners, takenBy } = occupancy.standing(node);
    const key = keyOf(pod.metadata);
    if (owners.length > 1) {
      const found = mixed.get(node) ?? { node, takenBy, pods: new Map(owners.map((one) => [one, [] as string[]])) };
      mixed.set(node, found);
      found.pods.get(owner)?.push(key);
    }
    if (intrudes(occupancy, pod, node))
      intruders.push({ pod: key, node, owner, takenBy, tolerates: toleratesIsolation(pod.spec?.tolerations) });
  }
  return { mixed: [...mixed.values()], intruders };
}

function intrudes(occupancy: Occupancy, pod: PodOutline, node: string): boolean {
  const { takenBy, tainted, dedication } = occupancy.standing(node);
  const tenant = occupancy.tenant(pod.metadata.namespace ?? '');
  if (takenBy && takenBy !== tenant.owner) return true;
  // A node that is dedicated to a purpose without isolation has no taint, and is open to all ordinary pods.
  return dedication !== undefined && tainted && !isDedicatedTo(dedication, tenant);
}
