import { vi } from 'vitest';
import { AccessRequests } from '../../../src/api/access-request.ts';
import { Clusters } from '../../../src/api/cluster.ts';
import { findCondition } from '../../../src/api/conditions.ts';
import { Secrets, secretData, secretText } from '../../../src/api/core.ts';
import { namespacedName } from '../../../src/api/meta.ts';
import { FULL_RIGHTS } from '../../../src/api/rights.ts';
import { KubeClient } from '../../../src/kube/client.ts';
import type { Connection } from '../../../src/kube/connection.ts';
import { connectionIn } from '../../../src/state/granted-access.ts';
import type { TestLandscape } from '../../support/landscape.ts';
import { objectOf } from '../../support/objects.ts';

export const PLATFORM = 'berth-system/platform';

export const onCluster = (key) => ({ clusterRef: namespacedName(key) });
export const viaRequest = (key) => ({ requestRef: namespacedName(key) });

/** With full rights, unless `spec` asks for others. */
export const access = (key, spec, metadata = {}) =>
  objectOf(AccessRequests, key, { ...(!spec.oidc && { token: FULL_RIGHTS }), ...spec }, metadata);

export const secret = (key, texts) => ({ ...objectOf(Secrets, key, undefined), data: secretData(texts) });

export const rule = (resource, ...verbs) => ({ apiGroups: [''], resources: [resource], verbs });

export async function using(connection: Connection, work) {
  const client = new KubeClient(connection);
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** The HTTP status of a GET. */
export const statusOf = (connection: Connection, path: string) =>
  using(connection, (client) =>
    client.request('GET', path).then(
      () => 200,
      (error) => error.status ?? error.message,
    ),
  );

export function probes(landscape: () => TestLandscape) {
  const condition = async (kind, key, type = 'Ready') =>
    findCondition((await landscape().get(kind, key))?.status?.conditions, type);
  return {
    condition,
    clusterReason: async (key) => (await condition(Clusters, key))?.reason,
    /** Waits until the current generation is granted. */
    async grantOf(key) {
      const isGranted = async () => {
        const { metadata, status } = await landscape().get(AccessRequests, key);
        if (status?.phase === 'Granted' && status.observedGeneration === metadata.generation) return;
        throw new Error(`${key} is not granted: ${JSON.stringify(status)}`);
      };
      await vi.waitFor(isGranted, { timeout: 60_000 });
      const { metadata, status } = await landscape().get(AccessRequests, key);
      const stored = await landscape().get(Secrets, `${metadata.namespace}/${status.secretRef.name}`);
      return { secret: stored, text: (name) => secretText(stored, name), connection: () => connectionIn(stored) };
    },
  };
}
