import { ISOLATION_SET } from '../../api/isolation.ts';
import { Nodes } from '../../api/nodes.ts';
import type { InventoryEntry } from '../../api/resource-sync.ts';
import { markOf } from '../../isolation/model/marks.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { CallOptions } from '../../kube/transport.ts';

/**
 * Only the extender takes its taint off a node, so its set stays until it has. It is enough to hold up the webhook's
 * registration, which is pruned first. Returns the reason, if so.
 */
export async function reasonToStay(
  { set, kind }: InventoryEntry,
  client: KubeClient,
  options: CallOptions,
): Promise<string | undefined> {
  if (set !== ISOLATION_SET || kind !== 'MutatingWebhookConfiguration') return undefined;
  const taken = (await client.list(Nodes, options)).items.find((node) => markOf(node).tainted);
  return taken && `stays until the extender has given back Node ${taken.metadata.name}`;
}
