import { Clusters, PLATFORM_CLUSTER } from '../api/cluster.ts';
import { ClusterProviders } from '../api/cluster-provider.ts';
import { headOf, isPaused } from '../api/meta.ts';
import { connected, type KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { waitUntil } from '../kube/wait.ts';

/** Resolves once the very next `kubectl apply` is sure to meet Berth. */
export async function awaitLandscape(admin: Connection, namespace: string, signal?: AbortSignal): Promise<void> {
  await connected(admin, async (client) => {
    await awaitWebhooks(client, signal);
    const reported = async (): Promise<boolean> => {
      const platform = await client.get(Clusters, { namespace, name: PLATFORM_CLUSTER });
      return (
        !platform || isPaused(platform) || platform.spec.class !== 'existing' || platform.status?.phase !== undefined
      );
    };
    await waitUntil('the platform Cluster is reported on', reported, { signal });
  });
}

/** The API server takes up registrations in its own time. */
export function awaitWebhooks(admin: KubeClient, signal?: AbortSignal): Promise<void> {
  return waitUntil('the API server calls the webhooks', () => webhooksAnswer(admin), { signal });
}

/** The mutating webhook fills the class in. Its registration is applied last, so the validating one is in effect too. */
async function webhooksAnswer(client: KubeClient): Promise<boolean> {
  const provider = { ...headOf(ClusterProviders, { name: 'berth-probe' }), spec: { image: 'berth-probe' } };
  try {
    return (await client.apply(ClusterProviders, provider, { dryRun: true })).spec.class !== undefined;
  } catch (error) {
    if (hasStatus(error, 500)) return false;
    // A Policy may refuse the probe, which is an answer too.
    return messageOf(error).includes('admission webhook');
  }
}
