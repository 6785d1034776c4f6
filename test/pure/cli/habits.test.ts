import { expect, test } from 'vitest';
import { completions } from '../../../src/cli/completion.ts';
import { asKubectlReads } from '../../../src/cli/flags.ts';
import { berthProgram } from '../../../src/cli/program.ts';
import { commandsOf } from '../../support/commands.ts';

/** Parses its arguments, and runs nothing. */
function idleProgram(writeOut = (_text) => {}) {
  const program = berthProgram();
  for (const [, command] of commandsOf(program)) {
    command.exitOverride().configureOutput({ writeOut, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
  }
  return program;
}

test.each(commandsOf(berthProgram()).map(([name]) => name))('%s --help has examples, which parse', (name) => {
  let help = '';
  const showHelp = () =>
    idleProgram((text) => (help += text)).parse([...name.split(' ').slice(1), '--help'], { from: 'user' });
  expect(showHelp).toThrow('(outputHelp)');

  const examples = [...help.slice(help.indexOf('\nExample')).matchAll(/\bberth ([^>)#\n]+)/g)].map(([, args]) =>
    args.trim(),
  );
  expect(help).toContain('\nExample');
  expect(examples.length).toBeGreaterThan(0);
  for (const args of examples.filter((example) => !example.endsWith('--help'))) {
    expect(() => idleProgram().parse(args.split(/ +/), { from: 'user' }), args).not.toThrow();
  }
});

test.each([
  ['audit -o=json -f=a=b.yaml -n=team', 'audit', { output: 'json', filename: ['a=b.yaml'], namespace: 'team' }],
  ['addon import x --purposes a --purposes b,c', 'addon import', { purposes: ['a', 'b', 'c'] }],
  ['addon list -A', 'addon list', { allNamespaces: true }],
])('"berth %s" is read as kubectl would', (line, verb, flags) => {
  const program = idleProgram().parse(line.split(' ').map(asKubectlReads), { from: 'user' });
  expect(new Map(commandsOf(program)).get(`berth ${verb}`).optsWithGlobals()).toMatchObject(flags);
});

test.each([
  ['a', ['audit', 'addon']],
  ['addon e', ['enable']],
  ['--context prod addon d', ['disable']],
  ['status --w', ['--watch']],
  ['status --kube', ['--kubeconfig']],
  ['audit -o ', ['table', 'wide', 'json', 'yaml', 'html']],
  ['audit --output = y', ['yaml']],
  ['init --preset =', ['production', 'single', 'none']],
  ['completion ', ['bash', 'zsh']],
  ['audit -f ', []],
  ['__', []],
])('"berth %s" completes to %j', (line, expected) => {
  expect(completions(berthProgram(), line.split(' '))).toEqual(expected);
});
