import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ClusterReports, openReportsOf, Reports } from '../../src/audit/open-reports.ts';
import { reportPage } from '../../src/audit/output/page.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { auditOf } from '../support/audit.ts';
import { startTestPlane } from '../support/control-plane.ts';
import { cluster, policy, provider } from '../support/objects.ts';

const MARKUP = '</td><img src="/loaded"><script>console.error("ran")</script>';

const report = auditOf(
  provider('c'),
  provider('twin', { class: 'c' }),
  ['a', 'b'].map((name) => cluster(name, { class: 'c', purposes: ['<b>bold</b>'], capacity: { cpu: 1 } })),
  policy('p', {
    rules: [{ name: 'own', action: 'Warn', kinds: ['Cluster'], expression: 'false', message: MARKUP }],
    exceptions: [
      { rule: 'own', kind: 'Cluster', namespace: 'default', name: 'b', until: '2030-01-01', reason: 'test' },
    ],
  }),
);

test('the published openreports.io CRDs take the reports as they are', async () => {
  const plane = await startTestPlane();
  const client = new KubeClient({ server: plane.url, ca: plane.ca, ...plane.admin });
  onTestFinished(() => client.close().then(() => plane.stop()));
  const crds = ['reports', 'clusterreports'].map(
    (name) => `-f${process.env.BERTH_SAMPLES}/crds/openreports.io_${name}.yaml`,
  );
  expect((await plane.kubectl(['create', ...crds])).code).toBe(0);
  expect((await plane.kubectl(['wait', '--for=condition=Established', ...crds])).code).toBe(0);

  const reports = openReportsOf(report.findings);
  expect(new Set(reports.flatMap(({ results }) => results.map(({ result }) => result))).size).toBe(3);
  for (const wanted of reports) {
    const { summary, results } = await client.apply(wanted.metadata.namespace ? Reports : ClusterReports, wanted);
    // Anything that the server changed would be written again in every pass.
    expect({ summary, results }).toStrictEqual({ summary: wanted.summary, results: wanted.results });
  }
});

test('the page opens in Chromium with no error and no request, and markup stays text', async () => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.setHeader('content-type', 'text/html').end(reportPage(report));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const profile = await mkdtemp(join(tmpdir(), 'berth-chromium-'));
  onTestFinished(() => {
    server.close();
    return rm(profile, { recursive: true, force: true, maxRetries: 5 });
  });

  const { stdout: dom, stderr: log } = await promisify(execFile)(process.env.CHROMIUM ?? 'chromium', [
    ...['headless', 'disable-gpu', 'disable-quic', 'no-first-run', 'disable-sync'].map((flag) => `--${flag}`),
    ...['--disable-background-networking', '--disable-component-update', '--enable-logging=stderr'],
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${profile}`,
    '--dump-dom',
    `http://127.0.0.1:${server.address().port}/`,
  ]);
  expect(dom).toContain(MARKUP.replaceAll('<', '&lt;').replaceAll('>', '&gt;'));
  expect(dom).toContain('<h4>&lt;b&gt;bold&lt;/b&gt;</h4>');
  expect(dom).not.toMatch(/<img|<script/);
  // A load that the page's policy blocks shows here too.
  expect(log).not.toContain('CONSOLE');
  expect(asked).toEqual(['/']);
});
