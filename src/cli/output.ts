import { Option } from 'commander';
import { hasColour } from './terminal.ts';

/** What every verb that reports can print. */
export type Format = 'table' | 'wide' | 'json' | 'yaml';

export function outputFlag(...further: string[]): Option {
  return new Option('-o, --output <format>', 'how to print it')
    .choices(['table', 'wide', 'json', 'yaml', ...further])
    .default('table');
}

/** Programs get the value itself, and people `asText`. */
export async function formatted<T>(
  value: T,
  format: Format,
  asText: (wide: boolean, colour: boolean) => string,
): Promise<string> {
  if (format === 'json') return escaped(`${JSON.stringify(value, null, 2)}\n`);
  if (format === 'yaml') return escaped((await import('../documents/writer.ts')).toYaml(value));
  return asText(format === 'wide', hasColour(process.stdout));
}

/** The writers of JSON and YAML leave these control characters raw, in double quotes. Some terminals obey them. */
export function escaped(data: string): string {
  return data.replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

export function endQuietlyOnClosedPipe(): void {
  // A reader that leaves early, as `head` does, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    throw error;
  });
}
