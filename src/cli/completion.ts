import { Argument, type Command, type Option } from 'commander';
import { examples } from './flags.ts';

/** Each asks `berth __complete`, so a saved script never goes stale. With no answer, the shell offers files. */
const SCRIPTS = {
  bash: `_berth() { mapfile -t COMPREPLY < <("$1" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _berth berth kubectl-berth
`,
  zsh: `#compdef berth kubectl-berth
_berth() {
  local -a found=(\${(f)"$("\${words[1]}" __complete -- "\${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _berth berth kubectl-berth
`,
};

export function addCompletion(program: Command): void {
  program
    .command('completion')
    .summary('print the completion script for a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', examples('source <(berth completion bash)', 'source <(berth completion zsh)'))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  program.command('__complete [words...]', { hidden: true }).action((words: string[]) => {
    for (const word of completions(program, words)) process.stdout.write(`${word}\n`);
  });
}

/** What the last of `words`, the arguments typed so far, could become. */
export function completions(program: Command, words: string[]): string[] {
  // bash makes three words of "--flag=value".
  const typed = words.filter((word) => word !== '=');
  const begun = words.at(-1) === '=' ? '' : (typed.pop() ?? '');
  const verb = typed.reduce((parent, word) => parent.commands.find((sub) => sub.name() === word) ?? parent, program);
  const help = verb.createHelp();
  const flags: Option[] = [...help.visibleOptions(verb), ...help.visibleGlobalOptions(verb)];
  const awaiting = flags.find(({ long, short, required }) => required && [long, short].includes(typed.at(-1) ?? ''));

  const operands = (): string[] => [
    ...help.visibleCommands(verb).map((sub) => sub.name()),
    ...verb.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
  ];
  const names = (): string[] => (begun.startsWith('-') ? flags.flatMap(({ long }) => long ?? []) : operands());
  return (awaiting ? (awaiting.argChoices ?? []) : names()).filter((word) => word.startsWith(begun));
}
