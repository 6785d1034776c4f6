import { z } from 'zod';
import type { Kind, KubeObject } from '../../api/meta.ts';
import { CREATED_FOR, type InventoryEntry, SyncLabel } from '../../api/resource-sync.ts';
import type { KubeClient } from '../../kube/client.ts';
import { ignoring } from '../../kube/errors.ts';
import type { CallOptions } from '../../kube/transport.ts';
import { wasAppliedByBerth } from './origin.ts';

/** They share the inventory's one object with what the sets have. */
const MAX_FOUND = 2000;

/** An aggregated API or a conversion webhook that is down hides only its own kinds. */
const ignoreUnserved = ignoring(403, 404, 405, 406, 500, 503);

const groupList = z.object({ groups: z.array(z.object({ preferredVersion: z.object({ groupVersion: z.string() }) })) });
const resourceList = z.object({
  resources: z.array(
    z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean(), verbs: z.array(z.string()).nullish() }),
  ),
});

/**
 * Every object that sync has applied to a cluster, of whatever kind, as an entry that is left behind. After the platform
 * cluster was restored to an earlier time, the inventory lacks the newer ones. One call at a time, as nothing waits for it.
 */
export async function findApplied(client: KubeClient, options: CallOptions): Promise<InventoryEntry[]> {
  const { groups } = groupList.parse(await client.request('GET', '/apis', options));
  const found: InventoryEntry[] = [];
  for (const apiVersion of ['v1', ...groups.map(({ preferredVersion }) => preferredVersion.groupVersion)]) {
    for (const kind of (await kindsIn(apiVersion, client, options).catch(ignoreUnserved)) ?? []) {
      const list = client.list(kind, { ...options, labelSelector: SyncLabel.set, cached: true });
      const objects = (await list.catch(ignoreUnserved))?.items ?? [];
      found.push(...objects.filter(wasAppliedByBerth).map(entryFor));
    }
  }
  return found.slice(0, MAX_FOUND);
}

async function kindsIn(apiVersion: string, client: KubeClient, options: CallOptions): Promise<Kind[]> {
  const answer = await client.request('GET', apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`, options);
  // Events are many, and are never synced.
  return resourceList
    .parse(answer)
    .resources.filter(({ kind, verbs }) => kind !== 'Event' && ['list', 'patch'].every((verb) => verbs?.includes(verb)))
    .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced, metadataOnly: true }));
}

function entryFor({ apiVersion, kind, metadata }: KubeObject): InventoryEntry {
  const { namespace, name, uid, labels, annotations } = metadata;
  const set = annotations?.[CREATED_FOR] ?? labels?.[SyncLabel.set] ?? '';
  return { set, apiVersion, kind, namespace, name, uid, leftBehind: true };
}
