import assert from 'node:assert';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { Annotation, CLAIM_PREFIX } from '../../src/api/keys.ts';
import { berth } from '../support/berth.ts';
import { cluster, needs, pin, provider, purpose, request } from '../support/objects.ts';
import { type Cost, type Row, tenfold } from './row.ts';

const CLUSTERS = 5000;
const EACH = 10;

/** Makes the audit's process tell its own peak memory, in kB. */
const PEAK = "process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

function objects(clusters: number, isDump: boolean) {
  const fleet = Array.from({ length: clusters }, (_, c) => {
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
  const rows: Row[] = [];
  for (const isDump of [true, false]) {
    const [tenth, whole] = [await audit(CLUSTERS / 10, isDump), await audit(CLUSTERS, isDump)];
    const state = isDump ? 'granted' : 'all to be placed';
    rows.push(
      {
        work: `Audit of ${CLUSTERS} clusters and ${CLUSTERS * EACH} requests, ${state}, from YAML`,
        measured: `${whole.seconds.toFixed(1)} s, ${whole.mb.toFixed(0)} MB`,
        target: '10 s, 1000 MB',
        met: whole.seconds <= 10 && whole.mb <= 1000,
      },
      tenfold('That audit, to one of a tenth', whole, tenth),
    );
  }
  return rows;
}

async function audit(clusters: number, isDump: boolean): Promise<Cost> {
  const dir = await mkdtemp(join(tmpdir(), 'berth-audit-'));
  try {
    const file = join(dir, 'landscape.yaml');
    await writeFile(file, dump({ kind: 'List', items: objects(clusters, isDump) }, { noRefs: true }));
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PEAK)}` };
    const began = performance.now();
    const { stdout, stderr } = await berth(['audit', '-f', file, '-o', 'json'], { env });
    const cost = { seconds: (performance.now() - began) / 1000, mb: (Number(stderr) * 1024) / 1e6 };
    const summary = { violations: 0, notices: 0, clusters, requests: clusters * EACH };
    assert.deepStrictEqual(JSON.parse(stdout || '{}').summary, summary, stderr || undefined);
    return cost;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
