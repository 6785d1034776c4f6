import { type Command, Option } from 'commander';
import type { GlobalFlags } from './flags.ts';

// To the verbs for people, -n is the namespace of the objects meant, as to kubectl. Berth's own is no default for that.

export function allNamespacesFlag(): Option {
  return new Option('-A, --all-namespaces', 'show every namespace, which is the default without -n');
}

export function givenNamespace(command: Command): string | undefined {
  const given = command.getOptionValueSourceWithGlobals('namespace') === 'cli';
  return given ? command.optsWithGlobals<GlobalFlags>().namespace : undefined;
}

/** The one namespace to show, if any. As in kubectl, -A wins. */
export function shownNamespace(command: Command): string | undefined {
  return command.opts().allNamespaces ? undefined : givenNamespace(command);
}

/** The namespace of a name that has none: that of -n, else of the kubeconfig's context, else `default`. */
export async function impliedNamespace(command: Command): Promise<string> {
  const { contextNamespace } = await import('../kube/connection.ts');
  return givenNamespace(command) ?? (await contextNamespace(command.optsWithGlobals())) ?? 'default';
}
