import { Command } from 'commander';

export function kubeconfigCommand(): Command {
  return new Command('kubeconfig');
}
