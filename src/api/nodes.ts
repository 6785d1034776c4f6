import type { V1Taint, V1Toleration } from '@kubernetes/client-node';
import { clusterKind, type KubeObject } from './meta.ts';

// Nodes and pods, with the fields that isolation reads.

export interface Node extends KubeObject {
  spec?: { taints?: V1Taint[] };
}
export const Nodes = clusterKind<Node>('v1', 'Node', 'nodes');

/** A whole Pod is one too. */
export interface PodOutline extends KubeObject {
  spec?: { nodeName?: string; schedulerName?: string; tolerations?: V1Toleration[] };
  status?: { phase?: string };
}
