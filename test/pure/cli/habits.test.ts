import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { completions } from '../../../src/cli/completion.ts';
import { unusableFolder } from '../../../src/cli/diagnosis.ts';
import { invocationOf } from '../../../src/cli/invocation.ts';
import { berthProgram } from '../../../src/cli/program.ts';
import { commandsOf } from '../../support/commands.ts';

let dir: string;

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'berth-habits-'));
  const kubeconfig = (...names: string[]) =>
    JSON.stringify({ contexts: names.map((name) => ({ name, context: { cluster: 'c' } })) });
  await writeFile(join(dir, 'one'), kubeconfig('admin@prod', 'arn:aws:eks/a', 'a; b', '$(c)', 'd\x1b[2J'));
  await writeFile(join(dir, 'two'), kubeconfig('dev', 'admin@prod'));
  await writeFile(join(dir, 'broken'), '{');
  vi.stubEnv('KUBECONFIG', ['one', 'missing', 'two'].map((file) => join(dir, file)).join(':'));
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await rm(dir, { recursive: true });
});

/** Parses its arguments, and runs nothing. */
function idleProgram(writeOut = (_text) => {}) {
  const program = berthProgram();
  for (const [, command] of commandsOf(program)) {
    command.exitOverride().configureOutput({ writeOut, writeErr() {}, outputError() {} });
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
  ['audit -Rf dir', 'audit', { filename: ['dir'] }],
  ['explain -f dir --recursive=true', 'explain', { filename: ['dir'] }],
  ['status --watch=true --all-namespaces=true', 'status', { watch: true, allNamespaces: true }],
  ['addon import --dry-run=client x', 'addon import', { dryRun: true }],
  ['addon list -A', 'addon list', { allNamespaces: true }],
])('"berth %s" is read as kubectl would', (line, verb, flags) => {
  const program = idleProgram().parse(invocationOf(['node', 'berth', ...line.split(' ')]).args, { from: 'user' });
  expect(new Map(commandsOf(program)).get(`berth ${verb}`).optsWithGlobals()).toMatchObject(flags);
});

test.each([
  ['a', ['audit', 'addon']],
  ['addon e', ['enable']],
  ['--context prod addon d', ['disable']],
  ['status --w', ['--watch']],
  ['status --kube', ['--kubeconfig']],
  ['audit -o ', ['table', 'wide', 'json', 'yaml', 'html']],
  ['audit --output=y', ['yaml']],
  ['init --preset=', ['production', 'single', 'none']],
  ['audit --output = y', ['yaml']],
  ['init --preset =', ['production', 'single', 'none']],
  ['completion ', ['bash', 'zsh']],
  ['audit -f ', []],
  ['__', []],
  ['status --context ', ['admin@prod', 'arn:aws:eks/a', 'dev']],
  ['--context=arn:', ['arn:aws:eks/a']],
  ['--kubeconfig DIR/two status --context ', ['dev', 'admin@prod']],
  ['--kubeconfig=DIR/broken --context ', []],
])('"berth %s" completes to %j', async (line, expected) => {
  expect(await completions(berthProgram(), line.replace('DIR', dir).split(' '))).toEqual(expected);
});

test.each([
  ['/bin/berth status -o=json', 'berth', 'status -ojson'],
  ['/bin/berth __complete -- -o=j', 'berth', '__complete -- -o=j'],
  ['/bin/kubectl-berth status', 'kubectl berth', 'status'],
  ['/bin/kubectl_complete-berth status -o=j', 'kubectl berth', '__complete -- status -o=j'],
])('"%s" runs as "%s %s"', (line, name, args) => {
  expect(invocationOf(['node', ...line.split(' ')])).toEqual({ name, args: args.split(' ') });
});

test('-f says what to do with a URL', () => {
  expect(() => idleProgram().parse(['audit', '-f', 'https://example.com/a'], { from: 'user' })).toThrow('Download it');
});

test.each([
  [() => mkdir(join(dir, 'one/logs')), /one\/logs \(ENOTDIR\)\. Give --dir a folder/],
  [() => Promise.reject(new Error('another')), /^another$/],
])('only a folder that cannot be made is blamed on its flag: %#', async (work, message) => {
  await expect(work().catch(unusableFolder('--dir'))).rejects.toThrow(message);
});
