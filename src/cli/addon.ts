import { Command } from 'commander';

export function addonCommand(): Command {
  return new Command('addon');
}
