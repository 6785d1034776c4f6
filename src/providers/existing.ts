import { z } from 'zod';
import { apiServerEndpoints, type Cluster, PLATFORM_CLUSTER } from '../api/cluster.ts';
import type { DriverFactory, Report } from './driver.ts';

const CHECK_EVERY_MS = 60_000;
const versionInfo = z.object({ gitVersion: z.string() });

/** Clusters that someone else runs. Berth reports on them, and never deletes one. */
export function existingDriver(platformUrl: string): DriverFactory {
  return ({ client, namespace }) => ({
    versions: async (): Promise<string[]> => [],

    async ensure({ metadata }: Cluster): Promise<Report> {
      if (metadata.namespace !== namespace || metadata.name !== PLATFORM_CLUSTER) {
        const message = `Berth has credentials only for Cluster ${namespace}/${PLATFORM_CLUSTER}.`;
        return { ready: false, reason: 'NoCredentials', message };
      }
      const { gitVersion } = versionInfo.parse(await client.request('GET', '/version'));
      return {
        ready: true,
        reason: 'Reachable',
        message: 'This is the cluster that Berth runs against.',
        endpoints: apiServerEndpoints(platformUrl),
        version: /\d+\.\d+\.\d+/.exec(gitVersion)?.[0],
        againAfterMs: CHECK_EVERY_MS,
      };
    },
  });
}
