import { execFileSync } from 'node:child_process';
import type { KubeClient } from '../../src/kube/client.ts';

export function residentMb(pid: number): number {
  return (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) * 1024) / 1e6;
}

/**
 * By the API server's own counters, so that a write that fails or changes nothing counts too. Left out are the two that
 * go by the clock: the Lease, and the secret in the webhooks' paths.
 */
export async function writesSoFar(client: KubeClient, verbs = /verb="(APPLY|POST|PUT|PATCH|DELETE)"/): Promise<number> {
  return String(await client.request('GET', '/metrics'))
    .split('\n')
    .filter((line) => line.startsWith('apiserver_request_total{') && verbs.test(line))
    .filter((line) => !/resource="(leases|\w+webhookconfigurations|tokenreviews|subjectaccessreviews)"/.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
