import { join } from 'node:path';
import getPort from 'get-port';
import { ISOLATION_NAMESPACE } from '../api/isolation.ts';
import { writeKubeconfig } from '../install/outside.ts';
import { connected } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { LOOPBACK } from '../processes/parts.ts';
import type { Programs } from '../processes/programs.ts';
import { startScheduler } from '../processes/scheduler.ts';
import { Supervised } from '../processes/supervised.ts';

const ACCOUNT = { namespace: ISOLATION_NAMESPACE, name: 'berth-scheduler' };

export interface PairOptions {
  /** For their kubeconfig and logs. */
  dir: string;
  programs: Programs;
  /** Used only to get a token for their own account. */
  admin: Connection;
  webhook: { port: number; certDir: string };
  /** Aborts the start. */
  signal: AbortSignal;
}

/** Starts `berth extender` and the scheduler `berth` for one cluster, and returns what stops them. */
export async function startSchedulerPair(options: PairOptions): Promise<() => Promise<void>> {
  const { dir, programs, admin, webhook, signal } = options;
  await connected(admin, (client) => writeKubeconfig(client, admin, ACCOUNT, dir));
  const kubeconfig = join(dir, 'kubeconfig');
  const [port, probes] = [await getPort({ host: LOOPBACK }), await getPort({ host: LOOPBACK })];
  const extender = new Supervised({
    name: 'berth extender',
    command: process.execPath,
    args: [
      ...process.execArgv,
      ...process.argv.slice(1, 2),
      'extender',
      `--kubeconfig=${kubeconfig}`,
      `--listen=${LOOPBACK}:${port}`,
      `--cert-dir=${webhook.certDir}`,
      `--webhook-listen=${LOOPBACK}:${webhook.port}`,
      `--health-probe-bind-address=${LOOPBACK}:${probes}`,
    ],
    logFile: join(dir, 'extender.log'),
    probe: (signal) =>
      fetch(`http://${LOOPBACK}:${probes}/readyz`, { signal }).then(
        ({ ok }) => ok,
        () => false,
      ),
    graceMs: 1_000,
  });
  await extender.start(signal);
  try {
    const extenderUrl = `http://${LOOPBACK}:${port}`;
    const scheduler = await startScheduler({ dir, programs, kubeconfig, extenderUrl, signal });
    return () => scheduler.stop().then(() => extender.stop());
  } catch (error) {
    await extender.stop();
    throw error;
  }
}
