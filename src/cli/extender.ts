import { Command } from 'commander';

export function extenderCommand(): Command {
  return new Command('extender');
}
