import type { WriteStream } from 'node:tty';
import { type Colour, painted } from '../audit/colour.ts';

// Lines for people. They quote files, objects and servers, none of which may steer a terminal.

export function hasColour(stream: Pick<WriteStream, 'isTTY' | 'hasColors'>, env = process.env): boolean {
  return stream.isTTY === true && !env.NO_COLOR && stream.hasColors(16, env);
}

export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}

export function say(line: string): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** On standard error, so that it stays out of what a script reads. */
export function remark(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Says what is being waited for, to a person. A script's standard error stays for errors. */
export function progress(line: string): void {
  if (process.stderr.isTTY) remark(line);
}

export function printError(message: string): void {
  labelled('error:', 'red', message);
}

export function printWarning(message: string): void {
  labelled('warning:', 'yellow', message);
}

function labelled(label: string, colour: Colour, message: string): void {
  process.stderr.write(`${painted(label, hasColour(process.stderr) && colour)} ${printable(message)}\n`);
}
