import { Command } from 'commander';

export function syncCommand(): Command {
  return new Command('sync');
}
