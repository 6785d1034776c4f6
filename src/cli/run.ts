import { homedir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { type GlobalFlags, maxLocalClustersFlag, parseAddress } from './flags.ts';
import type { ServeOptions } from './serve.ts';
import { untilShutdown } from './shutdown.ts';

interface RunFlags extends GlobalFlags, ServeOptions {
  logLevel: string;
}

export function runCommand(): Command {
  const stateDir = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'berth', 'clusters');
  return new Command('run')
    .summary('serve the webhooks and run the controllers')
    .description('Serves the webhooks. The replica that holds the Lease "berth" also places and runs the controllers.')
    .requiredOption('--cert-dir <dir>', 'folder with tls.crt, tls.key and ca.crt')
    .requiredOption('--listen <host:port>', 'address of the webhooks', parseAddress)
    .addOption(
      new Option('--advertise-host <host>', 'where other replicas reach this one (default: the host of --listen)').env(
        'POD_IP',
      ),
    )
    .option('--health-probe-bind-address <host:port>', 'address of /healthz and /readyz', parseAddress)
    .option('--controllers <names>', 'controllers to run, separated by commas (default: all)', (text) =>
      text
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean),
    )
    .option('--clusters-dir <dir>', 'folder for the data of local clusters', stateDir)
    .addOption(maxLocalClustersFlag())
    .addOption(
      new Option('--log-level <level>', 'least severe level to log')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .addHelpText(
      'after',
      `
Example:
  berth run --kubeconfig ./berth/kubeconfig --cert-dir ./berth --listen 127.0.0.1:9443`,
    )
    .action((_flags, command: Command) => untilShutdown((signal) => run(command.optsWithGlobals(), signal)));
}

async function run(flags: RunFlags, signal: AbortSignal): Promise<void> {
  const { pino } = await import('pino');
  const { loadConnection } = await import('../kube/connection.ts');
  const { serve } = await import('./serve.ts');
  await serve(await loadConnection(flags), flags, pino({ level: flags.logLevel }), signal);
}
