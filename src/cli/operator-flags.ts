import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ConfigSources } from '../openmcp/config-sources.ts';
import { configFlag, type GlobalFlags } from './flags.ts';
import { escaped } from './output.ts';
import { remark } from './terminal.ts';

// The Go operator's flags, so that its manifests work unchanged.

export interface OperatorFlags extends GlobalFlags, ConfigSources {
  dryRun?: boolean;
}

/** Flags without effect, under the reason. Go's switches may have a value, as in `--leader-elect=true`. */
type Inert = Record<string, string[]>;

const INERT_IN_BOTH: Inert = {
  'Berth has one log format': [
    '-f, --format <format>',
    '--dev [bool]',
    '--cli [bool]',
    '--disable-stacktrace [bool]',
    '--disable-caller [bool]',
    '--disable-timestamp [bool]',
  ],
  'Berth is no PlatformService': ['--provider-name <name>'],
};

export const INERT_IN_INIT: Inert = {
  ...INERT_IN_BOTH,
  'only "run" uses it': ['--environment <name>', '-v, --verbosity <level>'],
  'Berth leaves the helmdeployer PlatformService as it is': ['--skip-helm-platform-service [bool]'],
};

export const INERT_IN_RUN: Inert = {
  ...INERT_IN_BOTH,
  'Berth always elects a leader': ['--leader-elect [bool]'],
  'Berth serves its metrics over plain HTTP': [
    '--metrics-secure [bool]',
    '--metrics-cert-path <dir>',
    '--metrics-cert-name <file>',
    '--metrics-cert-key <file>',
  ],
  'the files are always tls.crt and tls.key': ['--webhook-cert-name <file>', '--webhook-cert-key <file>'],
  'Berth is not written in Go': ['--pprof-bind-address <address>'],
  'Berth serves HTTP/1.1': ['--enable-http2 [bool]'],
};

const GO_CONTROLLERS = ['scheduler', 'deploymentcontroller', 'accessrequest'];

export function addOperatorFlags(command: Command, inert: Inert): Command {
  for (const flags of Object.values(inert).flat()) command.addOption(new Option(flags).hideHelp());
  return command
    .addOption(configFlag())
    .option('--configmap-name <name>', "read the config from this ConfigMap in Berth's namespace instead")
    .option('--dry-run [bool]', 'check the flags and the config, print what it makes, and change nothing', parseSwitch);
}

/** One sentence for each flag that was given and does nothing. */
export function withoutEffect(command: Command, inert: Inert): string[] {
  const { config, configmapName } = command.opts<OperatorFlags>();
  const reasons = { ...inert, ...(config && configmapName && { '--configmap-name wins': ['--config <path>'] }) };
  return Object.entries(reasons).flatMap(([reason, all]) =>
    all
      .map((flags) => new Option(flags))
      .filter((option) => command.getOptionValue(option.attributeName()) !== undefined)
      .map((option) => `${option.long} has no effect: ${reason}.`),
  );
}

/** The Go operator's three names were all of its controllers, so they mean all of Berth's. Undefined is all. */
export function controllersMeant(names: string[] | undefined): string[] | undefined {
  const given = new Set(names);
  return given.size === GO_CONTROLLERS.length && GO_CONTROLLERS.every((name) => given.has(name)) ? undefined : names;
}

export function parseSwitch(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new InvalidArgumentError('Use true or false.');
}

/** `--dry-run`. Only a ConfigMap needs a cluster. */
export async function printConfig(flags: OperatorFlags): Promise<void> {
  const { toYaml } = await import('../documents/writer.ts');
  const { CONFIG_POLICY } = await import('../openmcp/model/plan.ts');
  const { readConfig, readConfigFiles } = await import('../openmcp/config-sources.ts');
  const { withClient } = await import('./with-client.ts');
  const config = flags.configmapName
    ? await withClient(flags, (client) => readConfig(client, flags))
    : flags.config?.length && (await readConfigFiles(flags.config));
  for (const object of config ? [...config.purposes, CONFIG_POLICY] : []) {
    process.stdout.write(`---\n${escaped(toYaml(object))}`);
  }
  remark('The flags and the config are valid. Nothing was changed.');
}
