import { headOf, refOf } from '../../api/meta.ts';
import { Nodes } from '../../api/nodes.ts';
import { Pods } from '../../api/workloads.ts';
import { findMixing } from '../../isolation/model/mixing.ts';
import type { Population } from '../../isolation/model/occupancy.ts';
import { listed } from '../../landscape/phrases.ts';
import { type Finding, notice } from './finding.ts';

/** Where node isolation does not hold. */
export function mixingIn(population: Population): Finding[] {
  const { mixed, intruders } = findMixing(population);
  return [
    ...mixed.map(({ node, pods }) =>
      notice('mixed-node', headOf(Nodes, { name: node }), {
        message: `Node ${node} serves ${[...pods].map(([owner, keys]) => `${owner} (${listed(keys)})`).join(' and ')}`,
        advice: 'Evict the pods of all but one of them. Berth evicts none.',
      }),
    ),
    ...intruders.map(({ pod, node, takenBy, tolerates }) =>
      notice('intruding-pod', headOf(Pods, refOf(pod)), {
        message: `Pod ${pod} is on Node ${node}, which is ${takenBy ? `taken by ${takenBy}` : 'dedicated to others'}`,
        advice: tolerates
          ? 'It tolerates the isolation taint. Take that toleration away, and evict it.'
          : 'It named the node itself, or was there before the taint. Evict it.',
      }),
    ),
  ];
}
