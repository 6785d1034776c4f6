import { Command, InvalidArgumentError } from 'commander';
import type { NamespacedName, ObjectRef } from '../api/meta.ts';
import { examples, type GlobalFlags, parseName } from './flags.ts';
import { impliedNamespace } from './namespaces.ts';
import { progress } from './output.ts';
import { untilShutdown } from './shutdown.ts';

interface KubeconfigFlags extends GlobalFlags {
  request?: boolean;
  ttl: string;
  role: string;
  timeout: string;
}

/** The life of one token. A printed kubeconfig cannot be renewed. */
const MAX_TTL_MS = 24 * 3_600_000;

export function kubeconfigCommand(): Command {
  return new Command('kubeconfig')
    .summary('print a short-lived kubeconfig for a cluster')
    .description(
      'Files an AccessRequest in your name, beside the Cluster or request, and prints its kubeconfig. -n is the namespace of a name that has none.',
    )
    .argument('<name>', '[NAMESPACE/]NAME of a Cluster or, with --request, a ClusterRequest', parseTarget)
    .option('--request', 'the name is that of a ClusterRequest')
    .option('--ttl <time>', 'how long the access lasts', '1h')
    .option('--role <name>', 'ClusterRole to have in that cluster', 'cluster-admin')
    .option('--timeout <time>', 'how long to wait for the grant', '2m')
    .addHelpText('after', examples('berth kubeconfig --request dev -n team-a --ttl 30m > dev.kubeconfig'))
    .action(async ({ namespace, name }: ObjectRef, _flags, command: Command) => {
      const target = { namespace: namespace ?? (await impliedNamespace(command)), name };
      // Until the kubeconfig is printed: a script must not take an interrupted run for a good one.
      process.exitCode = 1;
      await untilShutdown((signal) => printKubeconfig(target, command.optsWithGlobals(), signal));
    });
}

function parseTarget(text: string): ObjectRef {
  const [name, namespace, ...rest] = text.split('/').reverse();
  if (!name || rest.length > 0) throw new InvalidArgumentError('Use NAME or NAMESPACE/NAME, such as team-a/dev.');
  return { namespace: namespace === undefined ? undefined : parseName(namespace), name };
}

async function printKubeconfig(target: NamespacedName, flags: KubeconfigFlags, signal: AbortSignal): Promise<void> {
  const { DURATION_ADVICE, parseDuration } = await import('../api/duration.ts');
  const { withClient } = await import('./with-client.ts');
  const { requestKubeconfig } = await import('../state/temporary-access.ts');
  const timeoutMs = parseDuration(flags.timeout);
  const ttlMs = parseDuration(flags.ttl);
  if (!ttlMs) throw new Error(`--ttl ${DURATION_ADVICE}, and more than zero.`);
  if (ttlMs > MAX_TTL_MS)
    throw new Error('--ttl may be 24h at most. For longer access, file an AccessRequest, whose token is renewed.');
  if (!timeoutMs) throw new Error(`--timeout ${DURATION_ADVICE}, and more than zero.`);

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
  process.stderr.write(
    `The access ends after ${flags.ttl}, or with: kubectl delete accessrequest -n ${target.namespace} ${access.metadata.name}\n`,
  );
  process.exitCode = 0;
}
