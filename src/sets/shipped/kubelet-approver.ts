import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Kind } from '../../api/meta.ts';
import { Nodes } from '../../api/nodes.ts';
import { KUBELET_SERVING, type SigningRequest, SigningRequests } from '../../api/signing-request.ts';
import type { Connection } from '../../kube/connection.ts';
import { serverCertificate } from '../../kube/server-certificate.ts';
import { requestedNames } from '../../pki/signing-request.ts';
import { only } from '../../runtime/cache.ts';
import type { Context } from '../../runtime/context.ts';
import { type Controller, controller, on } from '../../runtime/controller.ts';
import { type AddressedNode, objectionTo } from '../model/serving-certificate.ts';

const ServingRequests = only(SigningRequests, { fieldSelector: `spec.signerName=${KUBELET_SERVING}` });
const AddressedNodes = only(Nodes as Kind<AddressedNode>, { transform: addressesOnly });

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
export function kubeletApprover(connection: Connection): Controller {
  return controller('kubelet-approver', ({ client, cache, events }: Context, { signal }) => {
    const [requests, nodes] = [cache.of(ServingRequests), cache.of(AddressedNodes)];

    async function reconcile(request: SigningRequest): Promise<undefined> {
      if (!isPending(request)) return;
      const names = requestedNames(Buffer.from(request.spec.request, 'base64').toString());
      const apiServer = await serverCertificate(connection, signal);
      const objection = objectionTo(request, names, {
        nodes: nodes.values(),
        isApiServer: (host) => (isIP(host) ? apiServer.checkIP(host) : apiServer.checkHost(host)) !== undefined,
      });
      if (objection) {
        const message = `Not approved: ${objection}. If the request is sound, run: kubectl certificate approve ${request.metadata.name}`;
        events.record(request, { type: 'Warning', reason: 'NotApproved', message });
        return;
      }
      // With the resourceVersion that was judged, so that it cannot approve another request of this name.
      const approved = { ...request, status: { conditions: [APPROVED] } };
      requests.absorb(await client.replace(SigningRequests, approved, { subresource: 'approval', signal }));
    }

    const onAddresses = on(
      AddressedNodes,
      ({ next, previous }) => !isDeepStrictEqual(next?.status, previous?.status) && requests.values().filter(isPending),
    );
    return { for: ServingRequests, watches: [onAddresses], workers: 2, reconcile };
  });
}

function isPending({ status }: SigningRequest): boolean {
  return !status?.conditions?.length;
}

function addressesOnly({ apiVersion, kind, metadata, status }: AddressedNode): AddressedNode {
  const { name, uid, resourceVersion } = metadata;
  return { apiVersion, kind, metadata: { name, uid, resourceVersion }, status: { addresses: status?.addresses } };
}
