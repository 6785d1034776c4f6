import { Command } from 'commander';
import { asJson, filenameFlag, objectNamespace, outputFlag, print, type ReportingFlags } from './reporting.ts';

interface ExplainFlags extends ReportingFlags<'table' | 'json'> {
  all?: boolean;
}

export function explainCommand(): Command {
  return new Command('explain')
    .summary('show why a request or a pod goes where it does')
    .description(
      'Shows each cluster with the rule that excludes it or its scores, and what would make a refused request fit. For a pod, shows what node isolation says of each node. Changes nothing. -n is the namespace of what names none.',
    )
    .argument('[subject...]', '[NAMESPACE/]NAME of a ClusterRequest, or: pod [NAMESPACE/]NAME')
    .addOption(filenameFlag())
    .addOption(outputFlag('json'))
    .option('--all', 'list every cluster or node, not only the first of each sort')
    .action(async (words: string[], _flags, command: Command) =>
      print(await explain(words, command.optsWithGlobals(), objectNamespace(command))),
    );
}

async function explain(words: string[], flags: ExplainFlags, namespace: string): Promise<string> {
  const { filename, output, all = false } = flags;
  const { withClient } = await import('./with-client.ts');
  const subjects = await import('../audit/explain/subjects.ts');
  const { podText, requestText } = await import('../audit/explain/text.ts');

  if (filename) {
    if (words.length > 0) throw new Error('Give a name or -f, not both.');
    const { readFileObjects } = await import('../audit/files/read.ts');
    const files = await readFileObjects(filename, namespace);
    const items = await withClient(flags, (client) => subjects.explainUnsaved(client, files));
    if (output === 'json') return asJson(items.length === 1 ? items[0] : { items });
    return items.map((item) => requestText(item, all)).join('\n');
  }

  const { kind, ref } = subjects.parseSubject(words, namespace);
  if (kind === 'pod') {
    const pod = await withClient(flags, (client) => subjects.explainStoredPod(client, ref));
    return output === 'json' ? asJson(pod) : podText(pod, all);
  }
  const request = await withClient(flags, (client) => subjects.explainStored(client, ref));
  return output === 'json' ? asJson(request) : requestText(request, all);
}
