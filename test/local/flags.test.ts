import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { initCommand } from '../../src/cli/init.ts';
import { controllersMeant, INERT_IN_INIT, INERT_IN_RUN, withoutEffect } from '../../src/cli/operator-flags.ts';
import { runCommand } from '../../src/cli/run.ts';
import { filesOf } from '../support/audit.ts';
import { berth } from '../support/berth.ts';

function parsed(command, line) {
  const quiet = command.exitOverride().configureOutput({ writeErr() {} });
  return quiet.action(() => {}).parse(line.split(/\s+/), { from: 'user' });
}

const SHARED = `--environment dev --config a,b --config=c --provider-name p -v DEBUG -f json --dev --cli=false
  --disable-stacktrace --disable-caller=true --disable-timestamp --dry-run=false`;

test("run takes every flag of the Go operator's run, and needs no other", () => {
  const command = parsed(
    runCommand(),
    `${SHARED} --controllers scheduler --controllers=accessrequest --leader-elect --health-probe-bind-address=:8081
    --metrics-bind-address 0 --metrics-secure=false --pprof-bind-address=:6060 --enable-http2 --leader-elect=true
    --webhook-cert-path /certs --webhook-cert-name tls.crt --webhook-cert-key tls.key
    --metrics-cert-path /m --metrics-cert-name c --metrics-cert-key k`,
  );
  expect(command.opts()).toMatchObject({
    environment: 'dev',
    config: ['a', 'b', 'c'],
    verbosity: 'debug',
    dryRun: false,
    controllers: ['scheduler', 'accessrequest'],
    webhookCertPath: '/certs',
    listen: { port: 9443 },
  });
  const named = withoutEffect(command, INERT_IN_RUN).map((line) => line.split(' ')[0]);
  expect(named.filter((flag) => flag === '--leader-elect')).toHaveLength(1);
  expect(named).not.toContain('--environment');
});

test("init takes every flag of the Go operator's init", () => {
  const flags = `${SHARED} --skip-mcp-platform-service --skip-helm-platform-service=true --configmap-name c`;
  const command = parsed(initCommand(), flags);
  expect(command.opts().skipMcpPlatformService).toBe(true);
  expect(withoutEffect(command, INERT_IN_INIT)).toContain('--config has no effect: --configmap-name wins.');
});

test('a flag that was not given says nothing', () => {
  expect(withoutEffect(parsed(runCommand(), '--config a'), INERT_IN_RUN)).toEqual([]);
});

test.each([
  ['--verbosity loud', 'Use one of debug'],
  ['--dry-run=maybe', 'Use true or false'],
  ['--cert-dir a --webhook-cert-path b', 'cannot be used with'],
])('run refuses %s', (line, message) => expect(() => parsed(runCommand(), line)).toThrow(message));

test("the Go operator's three controllers mean all, and any other list means itself", () => {
  expect(controllersMeant(['accessrequest', 'scheduler', 'deploymentcontroller'])).toBeUndefined();
  for (const names of [undefined, [], ['scheduler'], ['accessrequest', 'scheduler', 'deploymentcontroller', 'sync']]) {
    expect(controllersMeant(names)).toEqual(names);
  }
});

test.each(['init', 'run'])('%s --dry-run prints what a config becomes, with no cluster', async (verb) => {
  const dir = mkdtempSync(join(tmpdir(), 'berth-config-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, 'config'), 'scheduler: {purposeMappings: {"no": {template: {spec: {profile: p}}}}}');
  const { code, stdout, stderr } = await berth([verb, '--dry-run', '--config', join(dir, 'config')]);
  expect(code, stderr).toBe(0);
  expect(filesOf(stdout).map(({ object }) => object)).toMatchObject([
    { kind: 'Policy', metadata: { name: 'openmcp-config' } },
    { kind: 'Purpose', metadata: { name: 'no' }, spec: { template: { spec: { profile: 'p' } } } },
  ]);
});
