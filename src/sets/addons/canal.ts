import { ConfigMaps } from '../../api/core.ts';
import { isA, type KubeObject } from '../../api/meta.ts';

/** Canal is its makers' work, so Berth knows only where it is published. */
export const CANAL = {
  name: 'canal',
  location: 'https://raw.githubusercontent.com/projectcalico/calico/v3.31.3/manifests/canal.yaml',
  sha256: 'fdb56f24c988f773359b2b62bd6d65e96e03e5084b7ce14eaf59055e48fb9447',
} as const;

const FLANNEL_FILE = 'net-conf.json';
const NETWORK = /("Network"\s*:\s*)"[^"]*"/;

/** Canal's ConfigMap with each cluster's pod network for the one in the file. Undefined for any other object. */
export function withPodCIDR(object: KubeObject): KubeObject | undefined {
  if (!isA(ConfigMaps, object) || object.metadata.name !== 'canal-config') return undefined;
  const flannel = object.data?.[FLANNEL_FILE];
  if (typeof flannel !== 'string' || !NETWORK.test(flannel)) return undefined;
  const filled = flannel.replace(NETWORK, (_, key: string) => `${key}"\${{ cluster.podCIDR }}"`);
  return Object.assign({}, object, { data: { ...object.data, [FLANNEL_FILE]: filled } });
}
