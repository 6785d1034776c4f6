import { join } from 'node:path';
import getPort from 'get-port';
import pLimit from 'p-limit';
import { pino } from 'pino';
import { ISOLATION_NAMESPACE } from '../../src/api/isolation.ts';
import { renderKubeconfig } from '../../src/documents/kubeconfig.ts';
import { readShipped } from '../../src/documents/shipped.ts';
import { replaceFile } from '../../src/documents/writer.ts';
import { runExtender } from '../../src/isolation/extender.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { type Connection, loadConnection } from '../../src/kube/connection.ts';
import { Discovery } from '../../src/kube/discovery.ts';
import { requestToken } from '../../src/kube/tokens.ts';
import { createAuthority, issueCertificate } from '../../src/pki/certificates.ts';
import { writeKeyPair } from '../../src/pki/store.ts';
import { findPrograms } from '../../src/processes/programs.ts';
import { type SchedulerOptions, startScheduler } from '../../src/processes/scheduler.ts';
import { spawnBerth } from './berth.ts';
import { startTestPlane } from './control-plane.ts';
import { untilReady } from './landscape.ts';

const host = '127.0.0.1';

export type IsolatedCluster = Awaited<ReturnType<typeof startIsolatedCluster>>;

/** A real control plane with the shipped RBAC and admission. The extender and schedulers start on demand. */
export async function startIsolatedCluster() {
  // These two plugins wait for controllers that do not run here.
  const plane = await startTestPlane({
    apiServerArgs: [
      '--disable-admission-plugins=TaintNodesByCondition,ServiceAccount',
      '--delete-collection-workers=8',
    ],
  });
  const admin = new KubeClient({ server: plane.url, ca: plane.ca, ...plane.admin });
  const discovery = new Discovery(admin);
  const limit = pLimit(16);
  const createOne = async (object) => admin.create(await discovery.kindOf(object), object);
  const [port, webhookPort, probePort] = [await getPort({ host }), await getPort({ host }), await getPort({ host })];

  const ca = await createAuthority('pod webhook');
  const certDir = join(plane.dir, 'extender');
  const serving = await issueCertificate(ca, { commonName: host, hosts: [host], usages: ['server'] });
  await writeKeyPair(certDir, 'tls', serving);
  const [registration, ...policies] = await readShipped('webhooks/pods.yaml', 'berth-system');
  const webhookUrl = `https://${host}:${webhookPort}/mutate`;
  registration.webhooks[0].clientConfig = { url: webhookUrl, caBundle: Buffer.from(ca.cert).toString('base64') };
  const rbac = await readShipped('manifests/isolation/rbac.yaml', 'berth-system');
  for (const object of [...rbac, registration, ...policies]) await createOne(object);

  const { token } = await requestToken(admin, { namespace: ISOLATION_NAMESPACE, name: 'berth-scheduler' }, 3600);
  const kubeconfig = join(certDir, 'kubeconfig');
  await replaceFile(
    kubeconfig,
    renderKubeconfig({ name: 'test', server: plane.url, ca: plane.ca, user: { token } }),
    0o600,
  );

  const running = new Set<() => Promise<unknown>>();
  const tracked = (end: () => Promise<unknown>) => {
    const stop = () => (running.delete(stop) ? end() : Promise.resolve());
    running.add(stop);
    return stop;
  };
  const url = `http://${host}:${port}`;
  return {
    plane,
    admin,
    url,
    webhook: { url: webhookUrl, ca: ca.cert },
    /** A certificate for loopback, from `webhook.ca`. */
    serving,
    /** Creates the objects side by side. */
    create: (...objects) => Promise.all(objects.map((object) => limit(createOne, object))),
    /** In this process. */
    async startExtender(connection?: Connection) {
      const stopping = new AbortController();
      const options = {
        listen: { host, port },
        webhook: { listen: { host, port: webhookPort }, certDir },
        healthProbeBindAddress: { host, port: probePort },
      };
      const log = pino({ level: process.env.BERTH_TEST_LOG ? 'debug' : 'silent' });
      const served = runExtender(connection ?? (await loadConnection({ kubeconfig })), options, log, stopping.signal);
      await Promise.race([served, untilReady(probePort)]);
      return tracked(() => {
        stopping.abort();
        return served;
      });
    },
    /** As `berth extender`. */
    async spawnExtender() {
      const { child, exited } = spawnBerth([
        'extender',
        `--kubeconfig=${kubeconfig}`,
        `--listen=${host}:${port}`,
        `--cert-dir=${certDir}`,
        `--webhook-listen=${host}:${webhookPort}`,
        `--health-probe-bind-address=${host}:${probePort}`,
      ]);
      const kill = tracked(() => {
        child.kill('SIGKILL');
        return exited;
      });
      await untilReady(probePort);
      return { pid: child.pid, kill };
    },
    async startScheduler(name: string, options: Partial<SchedulerOptions> = {}) {
      const dir = join(plane.dir, name);
      const scheduler = await startScheduler({ dir, programs: await findPrograms(), kubeconfig, ...options });
      return tracked(() => scheduler.stop());
    },
    async stop() {
      await Promise.all([...running].map((stop) => stop()));
      await admin.close();
      await plane.stop();
    },
  };
}
