import { join } from 'node:path';
import { Clusters } from '../../src/api/cluster.ts';
import { ResourceSets } from '../../src/api/resource-set.ts';
import { ResourceSyncs } from '../../src/api/resource-sync.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/connection.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { GUARD_SET } from '../../src/sets/model/guard.ts';
import { setsFor } from '../../src/sets/model/selection.ts';
import { ownNamespace } from '../../src/sets/model/values.ts';
import { berth } from './berth.ts';
import { startLandscape } from './landscape.ts';
import { cluster, provider, purpose } from './objects.ts';

export type StockedLandscape = Awaited<ReturnType<typeof startStocked>>;
export type LocalCluster = Awaited<ReturnType<StockedLandscape['addCluster']>>;

/** A landscape whose local clusters get the shipped sets. */
export async function startStocked() {
  const landscape = await startLandscape();
  const replica = await landscape.startReplica({ controllers: ['scheduler', 'accessrequest', 'local', 'sync'] });
  await landscape.create(provider('local', { builtIn: 'local' }), purpose('mcp'));
  const clients: KubeClient[] = [];

  /** Resolves as soon as the Cluster is Ready. */
  async function addCluster(name: string, spec = {}) {
    await landscape.create(cluster(name, { class: 'local', purposes: ['mcp'], ...spec }));
    const read = () => landscape.get(Clusters, name);
    await waitUntil(`${name} is Ready`, async () => (await read()).status?.phase === 'Ready');
    const readyAt = performance.now();
    const { metadata } = await read();
    const kubeconfig = join(landscape.plane.dir, 'clusters', metadata.uid, 'admin.kubeconfig');
    const connection = await loadConnection({ kubeconfig });
    const admin = new KubeClient(connection);
    clients.push(admin);
    async function reports() {
      const sync = await landscape.get(ResourceSyncs, `${ownNamespace(metadata)}/${name}`);
      return (sync?.status?.userCluster?.sets ?? []).filter((report) => report.name !== GUARD_SET);
    }
    const kubectl = (args: string[], input?: string) => landscape.kubectl(args, { kubeconfig, input });
    return {
      readyAt,
      connection,
      admin,
      kubectl,
      reports,
      /** What `kubectl get` finds, or undefined. */
      async get(what: string) {
        const { code, stdout, stderr } = await kubectl(['get', ...what.split(' '), '--ignore-not-found', '-o=json']);
        if (code !== 0) throw new Error(stderr);
        return stdout ? JSON.parse(stdout) : undefined;
      },
      /** Waits until it has applied exactly the sets that it is to have now. */
      async stocked() {
        const { items } = await landscape.admin.list(ResourceSets);
        const wanted = setsFor(await read(), items).map((set) => `${set.metadata.name} Applied`);
        const has = async () => (await reports()).map((report) => `${report.name} ${report.state}`).sort();
        await waitUntil(`${name} is stocked`, async () => String(await has()) === String(wanted.sort())).catch(
          async (error) => {
            throw new Error(`${error.message} Its sets: ${JSON.stringify(await reports())}`);
          },
        );
      },
    };
  }

  return {
    ...landscape,
    replica,
    addCluster,
    /** `berth addon …`, as the administrator. */
    addon: (args: string[], input?: string) =>
      berth(['addon', ...args, `--kubeconfig=${landscape.plane.kubeconfig}`], { input }),
    async stop() {
      await Promise.all(clients.map((client) => client.close()));
      await landscape.stop();
    },
  };
}
