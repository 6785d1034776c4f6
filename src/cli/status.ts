import { Command } from 'commander';
import type { Snapshot } from '../audit/snapshot.ts';
import { examples, type GlobalFlags } from './flags.ts';
import { allNamespacesFlag, shownNamespace } from './namespaces.ts';
import { type Format, formatted, outputFlag } from './output.ts';
import { untilShutdown } from './shutdown.ts';
import { printWarning } from './terminal.ts';

interface StatusFlags extends GlobalFlags {
  output: Format;
  watch?: boolean;
}

const CLEAR_SCREEN = '\x1b[H\x1b[2J';

export function statusCommand(): Command {
  return new Command('status')
    .summary('show purposes, providers, clusters and waiting requests')
    .description(
      "Shows purposes, providers, clusters with their usage and sync health, and why requests wait. -n keeps one namespace's clusters, and those of its requests. Works while Berth is down.",
    )
    .addOption(allNamespacesFlag())
    .addOption(outputFlag())
    .option('-w, --watch', 'print it again whenever it changes')
    .addHelpText('after', examples('berth status', 'berth status -n team-a -o wide --watch'))
    .action((_flags, command: Command) => status(command.optsWithGlobals(), shownNamespace(command)));
}

async function status(flags: StatusFlags, namespace: string | undefined): Promise<void> {
  const { withClient } = await import('./with-client.ts');
  const { readSnapshot } = await import('../audit/snapshot.ts');
  const { statusOf } = await import('../audit/status.ts');
  const { statusIn } = await import('../audit/in-namespace.ts');
  const { statusText } = await import('../audit/status-text.ts');
  const render = ({ landscape, syncs }: Snapshot): Promise<string> => {
    const whole = statusOf(landscape, syncs);
    const shown = namespace ? statusIn(namespace, whole, landscape) : whole;
    return formatted(shown, flags.output, (wide, colour) => statusText(shown, wide, colour));
  };
  if (!flags.watch) return void process.stdout.write(await render(await withClient(flags, readSnapshot)));

  const { followSnapshots } = await import('../audit/follow-snapshots.ts');
  const { default: pino } = await import('pino');
  const log = pino({ level: 'warn' }, { write: (line) => printWarning(wordsOf(line)) });
  await untilShutdown((signal) =>
    withClient(flags, async (client) => {
      let last: string | undefined;
      for await (const snapshot of followSnapshots(client, log, signal)) {
        const text = await render(snapshot);
        if (text !== last) process.stdout.write(separator(flags.output, last === undefined) + text);
        last = text;
      }
    }),
  );
}

function wordsOf(logLine: string): string {
  const { msg, err } = JSON.parse(logLine) as { msg: string; err?: { message: string } };
  return [msg, err?.message].filter(Boolean).join(': ');
}

/** A terminal shows the latest table alone. Anything else gets a stream. */
function separator(format: Format, isFirst: boolean): string {
  if (format === 'json') return '';
  if (format === 'yaml') return '---\n';
  if (process.stdout.isTTY) return CLEAR_SCREEN;
  return isFirst ? '' : '\n';
}
