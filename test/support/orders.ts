import { expect } from 'vitest';
import { AccessRequests } from '../../src/api/access-request.ts';
import { Clusters } from '../../src/api/cluster.ts';
import { findCondition } from '../../src/api/conditions.ts';
import { ControlPlanes } from '../../src/api/control-plane.ts';
import { Secrets, secretData } from '../../src/api/core.ts';
import { refOf } from '../../src/api/meta.ts';
import { platformNamespace } from '../../src/control-planes/model/children.ts';
import { renderKubeconfig } from '../../src/documents/kubeconfig.ts';
import { waitUntil } from '../../src/kube/wait.ts';
import type { TestLandscape } from './landscape.ts';
import { objectOf } from './objects.ts';

export const PLANE_CONTROLLERS = ['scheduler', 'accessrequest', 'existing', 'controlplane'];

/** A ControlPlane's namespace on the platform cluster. */
export const homeOf = (key: string) => platformNamespace({ namespace: 'default', ...refOf(key) });

/** Follows ControlPlanes in a landscape of one cluster, and plays an outside cluster provider by hand. */
export function ordersIn(landscape: TestLandscape) {
  const status = async (key: string, kind = ControlPlanes) => (await landscape.get(kind, key))?.status;
  const { url: server, ca, admin } = landscape.plane;
  return {
    status,
    /** The reason of the Ready condition. */
    untilReason: (key: string, reason: string, kind = ControlPlanes) =>
      expect.poll(async () => findCondition((await status(key, kind))?.conditions, 'Ready')).toMatchObject({ reason }),

    /** Until the API server has taken up the CRD, and a policy that admits this object. */
    async untilAdmitted(object) {
      const isAdmitted = () =>
        landscape.admin.apply(ControlPlanes, object, { dryRun: true }).then(Boolean, () => false);
      await waitUntil(`${object.metadata.name} is admitted`, isAdmitted);
    },

    async reportReady(clusterKey: string, endpoints = []) {
      const ready = {
        type: 'Healthy',
        status: 'True',
        reason: 'Up',
        message: '',
        lastTransitionTime: '2026-01-01T00:00:00Z',
      };
      await landscape.patch(
        Clusters,
        clusterKey,
        { status: { phase: 'Ready', conditions: [ready], endpoints } },
        'status',
      );
    },

    /** Without a token, the kubeconfig is one that works. */
    async grant(accessKey: string, token?: string) {
      await expect.poll(async () => (await landscape.get(AccessRequests, accessKey))?.status?.phase).toBeDefined();
      const kubeconfig = renderKubeconfig({ name: 'granted', server, ca, user: token ? { token } : admin });
      const secret = { ...objectOf(Secrets, `${accessKey}.kubeconfig`), data: secretData({ kubeconfig }) };
      await landscape.admin.apply(Secrets, secret);
      const { metadata } = await landscape.get(AccessRequests, accessKey);
      const granted = {
        phase: 'Granted',
        observedGeneration: metadata.generation,
        secretRef: { name: secret.metadata.name },
      };
      await landscape.patch(AccessRequests, accessKey, { status: granted }, 'status');
      return secret.data;
    },
  };
}
