import { Command, InvalidArgumentError, Option } from 'commander';
import type { Choice } from '../sync/addons/switching.ts';
import { importCommand } from './addon-import.ts';
import { type GlobalFlags, parseName } from './flags.ts';

interface ListFlags extends GlobalFlags {
  cluster?: string;
  output?: 'json';
}

export function addonCommand(): Command {
  const addon = new Command('addon')
    .summary('list, switch and import addons')
    .description('Addons are the ResourceSets that can be switched on and off for each cluster.')
    .configureHelp({ showGlobalOptions: true });
  addon
    .command('list')
    .description('show the addons, or with --cluster all sets of one cluster and how they are doing')
    .addOption(clusterFlag())
    .addOption(new Option('-o, --output <format>', 'print for programs').choices(['json']))
    .action((_flags, command: Command) => list(command.optsWithGlobals()));
  for (const [verb, choice, description] of [
    ['enable', 'enabled', 'install an addon in a cluster'],
    ['disable', 'disabled', 'uninstall an addon from a cluster'],
  ] as const) {
    addon
      .command(verb)
      .description(description)
      .argument('<name>', 'the addon')
      .addOption(clusterFlag().makeOptionMandatory())
      .action((name: string, _flags, command: Command) => choose(name, choice, command.optsWithGlobals()));
  }
  addon.addCommand(importCommand().copyInheritedSettings(addon));
  addon
    .command('remove')
    .description('delete an imported addon and its sources')
    .argument('<name>', 'the addon', parseName)
    .option('--force', 'even if clusters have it enabled: it is uninstalled from them')
    .action((name: string, _flags, command: Command) => remove(name, command.optsWithGlobals()));
  return addon;
}

function clusterFlag(): Option {
  return new Option('--cluster <namespace/name>', 'the Cluster').argParser((text) => {
    if (text) return text;
    throw new InvalidArgumentError('Name a Cluster.');
  });
}

async function list(flags: ListFlags): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { listAddons, listForCluster } = await import('../sync/addons/catalog.ts');
  const { table } = await import('../audit/table.ts');
  const print = <Row>(rows: Row[], header: string[], cells: (row: Row) => string[]): void => {
    process.stdout.write(flags.output ? `${JSON.stringify(rows, null, 2)}\n` : table(header, rows.map(cells)));
  };
  const { cluster } = flags;
  if (cluster) {
    const rows = await withClient(flags, (client) => listForCluster(client, cluster));
    print(rows, ['NAME', 'CHOICE', 'STATE', 'OBJECTS', 'MESSAGE'], ({ name, choice, state, objects, messages }) => [
      name,
      choice,
      state ?? '',
      String(objects ?? ''),
      messages[0] ?? '',
    ]);
    return;
  }
  const rows = await withClient(flags, listAddons);
  print(rows, ['NAME', 'DEFAULT', 'CLUSTERS', 'DESCRIPTION'], (row) => [
    row.name,
    row.enabledByDefault ? 'enabled' : 'disabled',
    `${row.enabledOn.length}/${row.selected}`,
    row.description,
  ]);
  if (!flags.output && !rows.some(({ name }) => name === 'canal')) {
    process.stderr.write('For a pod network, run "berth addon import canal".\n');
  }
}

async function choose(name: string, choice: Choice, flags: GlobalFlags & { cluster: string }): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { switchAddon } = await import('../sync/addons/switching.ts');
  process.stdout.write(`${await withClient(flags, (client) => switchAddon(client, name, flags.cluster, choice))}\n`);
}

async function remove(name: string, flags: GlobalFlags & { force?: boolean }): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { removeAddon } = await import('../sync/addons/store.ts');
  await withClient(flags, (client) => removeAddon(client, name, flags.namespace, flags.force ?? false));
  process.stdout.write(`Removed ${name}.\n`);
}
