import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Kind } from '../../api/meta.ts';
import { Nodes } from '../../api/nodes.ts';
import { KUBELET_SERVING, type SigningRequest, SigningRequests } from '../../api/signing-request.ts';
import { serverCertificate } from '../../kube/server-certificate.ts';
import { type AddressedNode, objectionTo } from '../../landscape/nodes/serving-certificate.ts';
import { requestedNames } from '../../pki/signing-request.ts';
import { EventRecorder } from '../../runtime/events.ts';
import { Informer } from '../../runtime/informer.ts';
import { WorkQueue } from '../../runtime/queue.ts';
import type { UserSite } from './controllers.ts';

const APPROVED = {
  type: 'Approved',
  status: 'True',
  reason: 'BerthApproved',
  message: 'A node asked for its own addresses.',
};

/**
 * Approves kubelets' requests for serving certificates, which kube-controller-manager then signs. It denies none: the
 * Node may be about to change, and an owner of the cluster may know better.
 */
export async function approveKubelets({ client, connection, log }: UserSite, signal: AbortSignal): Promise<void> {
  const requests = new Informer(client, SigningRequests, { log, fieldSelector: `spec.signerName=${KUBELET_SERVING}` });
  const nodes = new Informer(client, Nodes as Kind<AddressedNode>, { log, transform: addressesOnly });
  const events = new EventRecorder(client, { component: 'berth', log });
  const queue = new WorkQueue({ name: 'kubelet-approver', log, workers: 2, reconcile });

  async function reconcile(name: string): Promise<undefined> {
    const request = requests.get(name);
    if (!request || !isPending(request)) return;
    const names = await requestedNames(Buffer.from(request.spec.request, 'base64').toString());
    const apiServer = await serverCertificate(connection, signal);
    const objection = objectionTo(request, names, {
      nodes: nodes.values(),
      isApiServer: (host) => (isIP(host) ? apiServer.checkIP(host) : apiServer.checkHost(host)) !== undefined,
    });
    if (objection) {
      const message = `Not approved: ${objection}. If the request is sound, run: kubectl certificate approve ${name}`;
      events.record(request, { type: 'Warning', reason: 'NotApproved', message });
      return;
    }
    // With the resourceVersion that was judged, so that it cannot approve another request of this name.
    const approved = { ...request, status: { conditions: [APPROVED] } };
    requests.absorb(await client.replace(SigningRequests, approved, { subresource: 'approval', signal }));
  }

  function wakePending(): void {
    for (const { metadata } of requests.values().filter(isPending)) queue.add(metadata.name);
  }

  await Promise.all([requests.start(signal), nodes.start(signal)]);
  requests.onChange((request) => request && queue.add(request.metadata.name));
  nodes.onChange((next, previous) => isDeepStrictEqual(next?.status, previous?.status) || wakePending());
  wakePending();
  await queue.run(signal);
}

function isPending({ status }: SigningRequest): boolean {
  return !status?.conditions?.length;
}

function addressesOnly({ apiVersion, kind, metadata, status }: AddressedNode): AddressedNode {
  const { name, uid, resourceVersion } = metadata;
  return { apiVersion, kind, metadata: { name, uid, resourceVersion }, status: { addresses: status?.addresses } };
}
