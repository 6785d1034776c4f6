import { z } from 'zod';
import type { KubeObject } from '../../api/meta.ts';
import { CREATED_FOR, type InventoryEntry, SyncLabel } from '../../api/resource-sync.ts';
import type { KubeClient } from '../../kube/client.ts';
import { Discovery } from '../../kube/discovery.ts';
import { ignoring } from '../../kube/errors.ts';
import type { CallOptions } from '../../kube/transport.ts';
import { wasAppliedByBerth } from './origin.ts';

/** They share the inventory's one object with what the sets have. */
const MAX_FOUND = 2000;

/** An aggregated API or a conversion webhook that is down hides only its own kinds. */
const ignoreUnserved = ignoring(403, 404, 405, 406, 500, 503);

const groupList = z.object({ groups: z.array(z.object({ preferredVersion: z.object({ groupVersion: z.string() }) })) });

/**
 * Every object that sync has applied to a cluster, of whatever kind, as an entry that is left behind. After the platform
 * cluster was restored to an earlier time, the inventory lacks the newer ones. One call at a time, as nothing waits for it.
 */
export async function findApplied(client: KubeClient, options: CallOptions): Promise<InventoryEntry[]> {
  const { groups } = groupList.parse(await client.request('GET', '/apis', options));
  const discovery = new Discovery(client);
  const found: InventoryEntry[] = [];
  for (const apiVersion of ['v1', ...groups.map(({ preferredVersion }) => preferredVersion.groupVersion)]) {
    const kinds = await discovery.kindsIn(apiVersion, options, ['list', 'patch']).catch(ignoreUnserved);
    // Events are many, and are never synced.
    for (const kind of kinds?.filter((served) => served.kind !== 'Event') ?? []) {
      const list = client.list(
        { ...kind, metadataOnly: true },
        { ...options, labelSelector: SyncLabel.set, cached: true },
      );
      const objects = (await list.catch(ignoreUnserved))?.items ?? [];
      found.push(...objects.filter(wasAppliedByBerth).map(entryFor));
    }
  }
  return found.slice(0, MAX_FOUND);
}

function entryFor({ apiVersion, kind, metadata }: KubeObject): InventoryEntry {
  const { namespace, name, uid, labels, annotations } = metadata;
  const set = annotations?.[CREATED_FOR] ?? labels?.[SyncLabel.set] ?? '';
  return { set, apiVersion, kind, namespace, name, uid, leftBehind: true };
}
