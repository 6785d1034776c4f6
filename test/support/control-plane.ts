import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { KeyPair } from '../../src/pki/certificates.ts';
import { ControlPlane } from '../../src/processes/control-plane.ts';
import { findPrograms } from '../../src/processes/programs.ts';

export interface KubectlResult {
  code: number;
  stdout: string;
  stderr: string;
}

interface KubectlOptions {
  input?: string;
  /** A path. Defaults to the admin's kubeconfig. */
  kubeconfig?: string;
}

export interface TestPlane {
  url: string;
  ca: string;
  admin: KeyPair;
  kubeconfig: string;
  dir: string;
  /** A non-zero exit is a result, not an error. */
  kubectl(args: string[], options?: KubectlOptions): Promise<KubectlResult>;
  /** Breaks every connection, and resolves when the API server is ready again at the same URL. */
  restartApiServer(): Promise<void>;
  /** Stops every process, lets `work` copy, replace or erase the folder of etcd, and starts again at the same URL. */
  withEtcdStopped(work: (dataDir: string) => Promise<unknown>): Promise<void>;
  /** Also removes `dir`. */
  stop(): Promise<void>;
}

export interface TestPlaneOptions {
  /** Defaults to false. Garbage collection and namespace deletion need it. */
  controllerManager?: boolean;
  apiServerArgs?: string[];
}

/** A real control plane in a temporary folder. */
export async function startTestPlane(options: TestPlaneOptions = {}): Promise<TestPlane> {
  const { controllerManager = false, apiServerArgs } = options;
  const programs = await findPrograms();
  const dir = await mkdtemp(join(tmpdir(), 'berth-test-'));
  // A failed start keeps the folder, because its error points to a log there.
  const start = () =>
    ControlPlane.start({ dir, programs, name: 'test', durable: false, controllerManager, apiServerArgs });
  let plane = await start();
  return {
    url: plane.url,
    ca: plane.ca,
    admin: plane.admin,
    kubeconfig: plane.kubeconfig,
    dir,
    kubectl: (args, { input, kubeconfig = plane.kubeconfig } = {}) =>
      runKubectl(programs.kubectl, args, { input, kubeconfig, cacheDir: join(dir, 'kubectl-cache') }),
    restartApiServer: () => plane.restartApiServer(),
    async withEtcdStopped(work) {
      await plane.stop();
      await work(join(dir, 'etcd'));
      plane = await start();
    },
    async stop() {
      await plane.stop();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** Runs kubectl apart from the user's own kubeconfig, cache and preferences. */
export async function runKubectl(
  kubectl: string,
  args: string[],
  { input, kubeconfig, cacheDir }: { input?: string; kubeconfig: string; cacheDir: string },
): Promise<KubectlResult> {
  const env = { ...process.env, KUBERC: 'off' };
  const child = spawn(kubectl, [`--kubeconfig=${kubeconfig}`, `--cache-dir=${cacheDir}`, ...args], { env });
  // kubectl may exit without reading its input.
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode ?? -1, stdout, stderr };
}
