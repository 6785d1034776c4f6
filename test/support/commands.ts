import type { Command } from 'commander';

/** A command and all below it that --help lists, by their whole names. */
export function commandsOf(command: Command, name = command.name()): [string, Command][] {
  const below = command.createHelp().visibleCommands(command);
  return [
    [name, command],
    ...below.filter((sub) => sub.name() !== 'help').flatMap((sub) => commandsOf(sub, `${name} ${sub.name()}`)),
  ];
}
