import { Command, Option } from 'commander';
import type { GlobalFlags } from './flags.ts';

interface StatusFlags extends GlobalFlags {
  output?: 'json';
}

export function statusCommand(): Command {
  return new Command('status')
    .summary('show purposes, providers, clusters and waiting requests')
    .description(
      'Shows purposes, providers, clusters with their usage and sync health, and why requests wait. Works while Berth is down.',
    )
    .addOption(new Option('-o, --output <format>', 'print for programs').choices(['json']))
    .action((_flags, command: Command) => status(command.optsWithGlobals()));
}

async function status(flags: StatusFlags): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { readLandscape } = await import('../state/snapshot.ts');
  const { statusOf } = await import('../audit/status.ts');
  const { statusText } = await import('../audit/status-text.ts');
  const { ResourceSyncs } = await import('../api/resource-sync.ts');
  const { hasStatus } = await import('../kube/errors.ts');
  const report = await withClient(flags, async (client) => {
    // Whoever may not read the inventories still gets the rest.
    const syncs = client.list(ResourceSyncs).catch((error: unknown) => {
      if (!hasStatus(error, 403, 404)) throw error;
    });
    const [landscape, synced] = await Promise.all([readLandscape(client), syncs]);
    return statusOf(landscape, synced?.items);
  });
  process.stdout.write(flags.output === 'json' ? `${JSON.stringify(report, null, 2)}\n` : statusText(report));
}
