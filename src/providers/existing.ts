import { type Cluster, Clusters, PLATFORM_CLUSTER } from '../api/cluster.ts';
import { keyOf, type ObjectRef } from '../api/meta.ts';
import type { Connection } from '../kube/connection.ts';
import { messageOf } from '../kube/errors.ts';
import { MultiMap } from '../runtime/multi-map.ts';
import { connectionIn } from '../state/granted-access.ts';
import type { DriverFactory, Report } from './driver.ts';
import { checkHealth } from './health.ts';

/** Clusters that someone else runs. Berth reports on them and grants access to them, and never deletes one. */
export function existingDriver(platform: Connection): DriverFactory {
  return ({ cache, secrets, namespace }, wake, leading) => {
    const bySecret = new MultiMap();
    cache.watch(Clusters, leading, ({ key, next, previous }) => {
      const [before, after] = [previous, next].map((cluster) => cluster && secretRefOf(cluster));
      bySecret.delete(before && keyOf(before), key);
      bySecret.add(after && keyOf(after), key);
    });
    const following = secrets.onChange(leading, (key) => {
      for (const clusterKey of bySecret.get(key)) wake(clusterKey);
    });
    // Whoever awaits it gets the failure.
    following.catch(() => {});

    /** Text says why there is none. */
    async function credentialsOf(cluster: Cluster): Promise<Connection | string> {
      const ref = secretRefOf(cluster);
      if (!ref) {
        if (keyOf(cluster.metadata) === keyOf({ namespace, name: PLATFORM_CLUSTER })) return platform;
        return 'Name a Secret with the key "kubeconfig" in spec.clusterConfigs[0].name.';
      }
      await following;
      const secret = await secrets.get(ref);
      if (!secret) return `Secret ${keyOf(ref)} does not exist. Create it with the key "kubeconfig".`;
      try {
        return connectionIn(secret);
      } catch (error) {
        return messageOf(error);
      }
    }

    return {
      versions: async (): Promise<string[]> => [],

      async ensure(cluster: Cluster): Promise<Report> {
        const found = await credentialsOf(cluster);
        if (typeof found === 'string') return { ready: false, reason: 'NoCredentials', message: found };
        return checkHealth(found, leading);
      },

      async connect(cluster: Cluster): Promise<Connection> {
        const found = await credentialsOf(cluster);
        if (typeof found === 'string') throw new Error(found);
        return found;
      },
    };
  };
}

function secretRefOf({ metadata, spec }: Cluster): ObjectRef | undefined {
  const [config] = spec.clusterConfigs ?? [];
  return config && { namespace: metadata.namespace, name: config.name };
}
