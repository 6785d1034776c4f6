import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ClusterRequests } from '../../src/api/cluster-request.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import { startTestPlane } from '../support/control-plane.ts';

/** The Go operator's scheduler, with its own CRDs on an API server of its own. */
export async function startPeer(program: string, purposeMappings: object) {
  const plane = await startTestPlane();
  const admin = new KubeClient({ server: plane.url, ca: plane.ca, ...plane.admin });
  const config = join(plane.dir, 'operator.json');
  await writeFile(config, JSON.stringify({ scheduler: { scope: 'Cluster', purposeMappings } }));
  const flags = ['--environment=bench', `--kubeconfig=${plane.kubeconfig}`, `--config=${config}`];
  const env = { POD_NAMESPACE: 'default', KUBECONFIG: plane.kubeconfig };

  // Its init installs the CRDs, and then fails for want of a pod of its own.
  await promisify(execFile)(program, ['init', ...flags], { env }).catch((error) => {
    if (!error.stderr?.includes('POD_NAME ')) throw error;
  });
  await waitUntil('its CRDs are served', () => admin.list(ClusterRequests).then(Boolean, () => false));
  const run = ['run', ...flags, '--controllers=scheduler', '--health-probe-bind-address=0'];
  const child = spawn(program, run, { env, stdio: 'ignore' });
  const exited = once(child, 'close');
  return {
    admin,
    async stop() {
      child.kill();
      await exited;
      await admin.close();
      await plane.stop();
    },
  };
}
