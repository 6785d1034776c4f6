import { BERTH_PREFIX } from '../api/keys.ts';
import type { KubeObject } from '../api/meta.ts';
import { readShipped } from '../documents/shipped.ts';
import { isolationSet } from './isolation-set.ts';

const FOLDERS = ['manifests/sets', 'manifests/hosted'];

export interface ShippedSets {
  /** What the sets read, such as ConfigMaps. No webhook sees these. */
  sources: KubeObject[];
  sets: KubeObject[];
}

/** They belong to Berth, so each `init` upgrades them, whatever the preset. */
export async function shippedSets(namespace: string): Promise<ShippedSets> {
  const objects = (await Promise.all(FOLDERS.map((folder) => readShipped(folder, namespace)))).flat();
  const isSet = ({ apiVersion }: KubeObject): boolean => apiVersion.startsWith(BERTH_PREFIX);
  const sets = [...objects.filter(isSet), ...(await isolationSet(namespace))];
  return { sources: objects.filter((object) => !isSet(object)), sets };
}
