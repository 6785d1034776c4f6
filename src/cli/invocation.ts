import { basename } from 'node:path';

/** One program has three names. kubectl runs the second for `kubectl berth`, and the third for a Tab after that. */
export function invocationOf([, path = '', ...args]: string[]): { name: string; args: string[] } {
  if (basename(path) === 'kubectl_complete-berth')
    return { name: 'kubectl berth', args: ['__complete', '--', ...args] };
  const name = basename(path) === 'kubectl-berth' ? 'kubectl berth' : 'berth';
  return { name, args: args[0] === '__complete' ? args : args.map(asKubectlReads) };
}

/** To kubectl `-o=json` is `-o json`, and `--watch=true` is `--watch`. Commander knows neither. */
function asKubectlReads(argument: string): string {
  return argument
    .replace(/^(-[fno])=(?=.)/, '$1')
    .replace(/^(--all-namespaces|--recursive|--watch)=true$/, '$1')
    .replace(/^--dry-run=client$/, '--dry-run');
}
