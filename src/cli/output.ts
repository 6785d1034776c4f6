import { Option } from 'commander';

/** What every verb that reports can print. */
export type Format = 'table' | 'wide' | 'json' | 'yaml';

export function outputFlag(...further: string[]): Option {
  return new Option('-o, --output <format>', 'how to print it')
    .choices(['table', 'wide', 'json', 'yaml', ...further])
    .default('table');
}

/** Programs get the value itself, and people `asText`. */
export async function formatted<T>(value: T, format: Format, asText: (wide: boolean) => string): Promise<string> {
  if (format === 'json') return `${JSON.stringify(value, null, 2)}\n`;
  if (format === 'yaml') return (await import('../documents/writer.ts')).toYaml(value);
  return asText(format === 'wide');
}

export function endQuietlyOnClosedPipe(): void {
  // A reader that leaves early, as `head` does, is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    throw error;
  });
}

/** Says what is being waited for, to a person. A script's standard error stays for errors. */
export function progress(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${line}\n`);
}
