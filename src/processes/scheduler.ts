import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import getPort from 'get-port';
import { DEFAULT_NAMESPACE } from '../api/install.ts';
import type { KubeObject } from '../api/meta.ts';
import { readShipped } from '../documents/shipped.ts';
import { replaceFile } from '../documents/writer.ts';
import { issueCertificate } from '../pki/certificates.ts';
import { ensureAuthority, writeKeyPair } from '../pki/store.ts';
import { LOOPBACK, loopbackUrl } from './parts.ts';
import { probeOf } from './probe.ts';
import type { Programs } from './programs.ts';
import { Supervised } from './supervised.ts';

export interface SchedulerOptions {
  /** Holds this scheduler's configuration, certificate and log. */
  dir: string;
  programs: Programs;
  /** A path. */
  kubeconfig: string;
  /** With it, this is the scheduler `berth` of webhooks/scheduler.yaml. Without, it is the cluster's default one. */
  extenderUrl?: string;
  /** Replace top-level fields of the KubeSchedulerConfiguration. */
  overrides?: { clientConnection?: object; [field: string]: unknown };
  /** Aborts the start. */
  signal?: AbortSignal;
  onChange?: () => void;
}

/** Starts a real kube-scheduler on loopback, and resolves when it schedules. The caller stops it. */
export async function startScheduler(options: SchedulerOptions): Promise<Supervised> {
  const dir = resolve(options.dir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const configFile = join(dir, 'config.json');
  await replaceFile(configFile, JSON.stringify(await configuration(options), null, 2), 0o600);

  // It serves only so that it can be asked whether it is ready.
  const ca = await ensureAuthority(dir, 'ca', 'kube-scheduler ca');
  const serving = await issueCertificate(ca, { commonName: 'kube-scheduler', hosts: [LOOPBACK], usages: ['server'] });
  const { certFile, keyFile } = await writeKeyPair(dir, 'tls', serving);
  const port = await getPort({ host: LOOPBACK });
  const scheduler = new Supervised({
    name: 'kube-scheduler',
    command: options.programs['kube-scheduler'],
    args: [
      `--config=${configFile}`,
      `--bind-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      `--tls-cert-file=${certFile}`,
      `--tls-private-key-file=${keyFile}`,
    ],
    // In a pod, these would have it ask that pod's cluster who its callers are.
    env: { ...process.env, KUBERNETES_SERVICE_HOST: undefined, KUBERNETES_SERVICE_PORT: undefined },
    logFile: join(dir, 'kube-scheduler.log'),
    probe: probeOf([`${loopbackUrl(port)}/readyz`], { ...serving, ca: ca.cert }),
    graceMs: 1_000,
    onChange: options.onChange,
  });
  await scheduler.start(options.signal);
  return scheduler;
}

async function configuration({ kubeconfig, extenderUrl, overrides }: SchedulerOptions): Promise<object> {
  const [shipped] = await readShipped<KubeObject & { extenders: object[] }>(
    'webhooks/scheduler.yaml',
    DEFAULT_NAMESPACE,
  );
  const base = extenderUrl
    ? { ...shipped, extenders: shipped?.extenders.map((extender) => ({ ...extender, urlPrefix: extenderUrl })) }
    : { apiVersion: shipped?.apiVersion, kind: shipped?.kind };
  return {
    ...base,
    // There is only this one, and a restart need not wait for its own Lease to run out.
    leaderElection: { leaderElect: false },
    ...overrides,
    clientConnection: { ...overrides?.clientConnection, kubeconfig: resolve(kubeconfig) },
  };
}
