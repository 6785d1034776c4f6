import { BERTH_PREFIX } from '../api/keys.ts';
import type { KubeObject } from '../api/meta.ts';
import { readShipped } from '../documents/shipped.ts';
import { isolationSet } from './isolation-set.ts';

export interface ShippedSets {
  /** What the sets read, such as ConfigMaps. No webhook sees these. */
  sources: KubeObject[];
  sets: KubeObject[];
}

/** The contents of `manifests/sets` and `manifests/isolation`. They are Berth's, so each `init` upgrades them. */
export async function shippedSets(namespace: string): Promise<ShippedSets> {
  const objects = await readShipped('manifests/sets', namespace).catch((error: Error) => {
    if ((error.cause as NodeJS.ErrnoException | undefined)?.code !== 'ENOENT') throw error;
    return [];
  });
  const isSet = ({ apiVersion }: KubeObject): boolean => apiVersion.startsWith(BERTH_PREFIX);
  const sets = [...objects.filter(isSet), ...(await isolationSet(namespace))];
  return { sources: objects.filter((object) => !isSet(object)), sets };
}
