import { Command } from 'commander';
import type { NamespacedName } from '../api/meta.ts';
import { type AccessFlags, reachingCluster, timesIn } from './access-flags.ts';
import { examples } from './flags.ts';
import { progress, remark } from './terminal.ts';

export function kubeconfigCommand(): Command {
  return reachingCluster(new Command('kubeconfig'), printKubeconfig)
    .summary('print a short-lived kubeconfig for a cluster')
    .description(
      'Files an AccessRequest in your name, beside the Cluster or request, and prints its kubeconfig. -n is the namespace of a name that has none.',
    )
    .option('--role <name>', 'ClusterRole to have in that cluster', 'cluster-admin')
    .addHelpText('after', examples('berth kubeconfig --request dev -n team-a --ttl 30m > dev.kubeconfig'));
}

async function printKubeconfig(
  target: NamespacedName,
  flags: AccessFlags & { role: string },
  signal: AbortSignal,
): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { requestKubeconfig } = await import('../access/temporary.ts');
  const { timeoutMs } = await timesIn(flags);
  const spec = {
    ...(flags.request ? { requestRef: target } : { clusterRef: target }),
    ttl: flags.ttl,
    token: { roleRefs: [{ kind: 'ClusterRole' as const, name: flags.role }] },
  };
  progress('Waiting for the grant');
  const { kubeconfig, access } = await withClient(flags, (client) =>
    requestKubeconfig(client, target.namespace, spec, { timeoutMs, signal }),
  );
  process.stdout.write(kubeconfig);
  remark(
    `The access ends after ${flags.ttl}, or with: kubectl delete accessrequest -n ${target.namespace} ${access.metadata.name}`,
  );
}
