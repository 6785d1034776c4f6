import { Command, InvalidArgumentError, Option } from 'commander';
import { examples, type GlobalFlags, parseList } from './flags.ts';
import { escaped } from './output.ts';
import { say } from './terminal.ts';

interface ImportFlags extends GlobalFlags {
  purposes?: string[];
  classes?: string[];
  dependsOn?: string[];
  prune?: string[];
  enabledByDefault?: boolean;
  literal?: boolean;
  sha256?: string;
  dryRun?: boolean;
  output?: 'yaml' | 'json';
}

const EXAMPLES = examples(
  'berth addon import canal                    # the published file, from a pinned URL',
  'berth addon import canal ./canal.yaml       # a copy of it, or another version',
  'berth addon import ./cert-manager.yaml      # named after the file',
  'helm template ... | berth addon import ingress -',
);

export function importCommand(): Command {
  return new Command('import')
    .summary('turn a manifest into an addon, or update one')
    .description(
      'Turns a manifest into an addon. Importing again updates it, and keeps the settings that are not given. Its sources go into the namespace of -n.',
    )
    .usage('[options] [name] <location>')
    .argument('<name>', "the addon's name (default: the file's)")
    .argument('[location]', 'a file, a folder, an https URL, or - for standard input')
    .option('--purposes <list>', 'only for clusters with one of these purposes', parseList)
    .option('--classes <list>', 'only for clusters of these classes', parseList)
    .option('--depends-on <list>', 'sets that are applied before it', parseList)
    .option(
      '--prune <list>',
      'also uninstall: CustomResourceDefinition, Namespace, PersistentVolumeClaim, PersistentVolume',
      parseList,
    )
    .option('--enabled-by-default', 'install it wherever it is not disabled')
    .option('--no-enabled-by-default', 'install it only where it is enabled, as a new addon is')
    .option('--literal', 'the manifest is no template: keep every "${{" as it is')
    .option('--sha256 <hex>', 'refuse a download with another checksum', parseChecksum)
    .option('--dry-run', 'check the manifest and write nothing; needs no cluster')
    .addOption(
      new Option('-o, --output <format>', 'with --dry-run: print the set and its sources').choices(['yaml', 'json']),
    )
    .addHelpText('after', EXAMPLES)
    .action((first: string, second: string | undefined, _flags, command: Command) =>
      runImport(first, second, command.optsWithGlobals()),
    );
}

function parseChecksum(text: string): string {
  if (/^[\da-f]{64}$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('Use the 64 hexadecimal digits that sha256sum prints.');
}

async function runImport(first: string, second: string | undefined, flags: ImportFlags): Promise<void> {
  if (flags.output && !flags.dryRun) throw new Error('--output prints instead of importing. Add --dry-run.');
  const { nameAndInput } = await import('../sets/addons/naming.ts');
  const { readPublished } = await import('../sets/addons/input.ts');
  const { objectsOf } = await import('../sets/addons/objects.ts');
  const { bundleOf, bundleText, settingsOf } = await import('../sets/addons/bundle.ts');
  const { counted } = await import('../landscape/phrases.ts');

  const { name, ...input } = nameAndInput(first, second, flags.sha256);
  const settings = settingsOf(flags);
  const published = await readPublished(input);
  const objects = objectsOf(published, { name, literal: flags.literal });
  const addon = { name, namespace: flags.namespace, origin: published.origin, objects, settings };
  const what = `addon ${name} with ${counted(objects.length, 'object')}`;

  if (flags.dryRun) {
    const bundle = bundleOf(addon, 1);
    process.stdout.write(flags.output ? escaped(bundleText(bundle, flags.output)) : `Would import ${what}.\n`);
    return;
  }
  const { withClient } = await import('./with-client.ts');
  const { importAddon } = await import('../sets/addons/store.ts');
  const next = settings.enabledByDefault ? '' : ` Install it with: berth addon enable ${name} --cluster NAMESPACE/NAME`;
  const lines = {
    created: `Imported ${what}.${next}`,
    updated: `Updated ${what}.`,
    unchanged: `No change to ${what}.`,
  };
  say(lines[await withClient(flags, (client) => importAddon(client, addon))]);
}
