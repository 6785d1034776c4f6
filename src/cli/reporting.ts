import { type Command, Option } from 'commander';
import type { GlobalFlags } from './flags.ts';

/** What `audit` and `explain` have in common. */
export interface ReportingFlags<Format extends string> extends GlobalFlags {
  filename?: string[];
  output: Format;
}

export function filenameFlag(): Option {
  return new Option('-f, --filename <path>', 'a file, a folder, or - for standard input; may be repeated').argParser(
    (path: string, earlier: string[] = []) => [...earlier, path],
  );
}

export function outputFlag(...formats: string[]): Option {
  return new Option('-o, --output <format>', 'how to print it').choices(['table', ...formats]).default('table');
}

/** To these verbs, -n is the namespace of what names none, as to kubectl. Berth's own is no default for that. */
export function objectNamespace(command: Command): string {
  const given = command.getOptionValueSourceWithGlobals('namespace') === 'cli';
  return given ? command.optsWithGlobals<GlobalFlags>().namespace : 'default';
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A reader that leaves early, as `head` does, is no failure. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.on('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? resolve() : reject(error)));
    process.stdout.write(text, (error) => error || resolve());
  });
}
