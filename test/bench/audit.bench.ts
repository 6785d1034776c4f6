import assert from 'node:assert';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { Annotation, CLAIM_PREFIX } from '../../src/api/keys.ts';
import { berth } from '../support/berth.ts';
import { cluster, needs, pin, provider, purpose, request } from '../support/objects.ts';
import type { Row } from './row.ts';

const CLUSTERS = 5000;
const EACH = 10;

/** Makes the audit's process tell its own peak memory, in kB. */
const PEAK = "process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

function objects(isDump: boolean) {
  const fleet = Array.from({ length: CLUSTERS }, (_, c) => {
    const uids = Array.from({ length: EACH }, (_, r) => `${c}-${r}`);
    const spec = { class: 'inert', purposes: ['workload'], capacity: { cpu: 16, memory: '64Gi' } };
    const claims = { uid: `c${c}`, finalizers: uids.map((uid) => CLAIM_PREFIX + uid) };
    const requests = uids.map((uid) => {
      const [key, wish] = [`team-${c % 500}/r${uid}`, needs({ cpu: 1, memory: '4Gi' })];
      if (!isDump) return request(key, 'workload', wish);
      const metadata = { uid, annotations: { [Annotation.answer]: `default/c${c}` } };
      const status = { phase: 'Granted', cluster: pin(`c${c}`).clusterRef };
      return { ...request(key, 'workload', { ...wish, ...pin(`c${c}`) }, metadata), status };
    });
    return [cluster(`c${c}`, spec, isDump ? claims : {}), ...requests];
  });
  return [provider('inert'), purpose('workload', { tenancyCount: EACH, maxClusters: CLUSTERS }), ...fleet.flat()];
}

export async function run(): Promise<Row[]> {
  const dir = await mkdtemp(join(tmpdir(), 'berth-audit-'));
  const rows: Row[] = [];
  try {
    for (const isDump of [true, false]) {
      const file = join(dir, 'landscape.yaml');
      await writeFile(file, dump({ kind: 'List', items: objects(isDump) }, { noRefs: true }));
      const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PEAK)}` };
      const began = performance.now();
      const { stdout, stderr } = await berth(['audit', '-f', file, '-o', 'json'], { env });
      const [seconds, mb] = [(performance.now() - began) / 1000, (Number(stderr) * 1024) / 1e6];
      const summary = { violations: 0, notices: 0, clusters: CLUSTERS, requests: CLUSTERS * EACH };
      assert.deepStrictEqual(JSON.parse(stdout || '{}').summary, summary, stderr || undefined);
      rows.push({
        work: `Audit of ${CLUSTERS} clusters and ${CLUSTERS * EACH} requests, ${isDump ? 'granted' : 'all to be placed'}, from YAML`,
        measured: `${seconds.toFixed(1)} s, ${mb.toFixed(0)} MB`,
        target: '10 s, 1000 MB',
        met: seconds <= 10 && mb <= 1000,
      });
    }
    return rows;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
