import { Argument, type Command, type Option } from 'commander';
import { SCRIPTS } from './completion-scripts.ts';
import { examples } from './flags.ts';

export function addCompletion(program: Command): void {
  program
    .command('completion')
    .summary('print the completion script for a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', examples('source <(berth completion bash)', 'source <(berth completion zsh)'))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    for (const word of await completions(program, words)) process.stdout.write(`${word}\n`);
  });
}

/** What the last of `words`, the arguments typed so far, could become. Of `--flag=value`, the value alone. */
export async function completions(program: Command, words: string[]): Promise<string[]> {
  // A script that passes bash's own words makes three of "--flag=value".
  const typed = words.flatMap((word) => (word === '=' ? [] : (/^(-[^=]+)=(.*)/.exec(word)?.slice(1) ?? word)));
  const begun = words.at(-1) === '=' ? '' : (typed.pop() ?? '');
  return (await candidates(program, typed, begun.startsWith('-'))).filter((word) => word.startsWith(begun));
}

async function candidates(program: Command, typed: string[], isFlag: boolean): Promise<string[]> {
  const verb = typed.reduce((parent, word) => parent.commands.find((sub) => sub.name() === word) ?? parent, program);
  const help = verb.createHelp();
  const flags: Option[] = [...help.visibleOptions(verb), ...help.visibleGlobalOptions(verb)];
  const awaiting = flags.find(({ long, short, required }) => required && [long, short].includes(typed.at(-1) ?? ''));

  if (awaiting?.long === '--context') {
    const { contextNames } = await import('./contexts.ts');
    return contextNames(typed.findLast((_, index) => typed[index - 1] === '--kubeconfig'));
  }
  if (awaiting) return awaiting.argChoices ?? [];
  if (isFlag) return flags.flatMap(({ long }) => long ?? []);
  return [
    ...help.visibleCommands(verb).map((sub) => sub.name()),
    ...verb.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
  ];
}
