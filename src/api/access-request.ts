import { z } from 'zod';
import { commonStatus } from './conditions.ts';
import { type Definition, localRef, namespacedRef, type Resource } from './definition.ts';
import { oidcAccess, tokenAccess } from './rights.ts';

const spec = z
  .object({
    clusterRef: namespacedRef.optional().describe('The Cluster to reach. Set once; Berth fills it from requestRef.'),
    requestRef: namespacedRef.optional().describe('A ClusterRequest whose cluster to reach. Set once.'),
    ttl: z.string().optional().describe('How long after its creation the request is deleted, such as 90m or 24h.'),
    token: tokenAccess.optional().describe('Access by a token with these rights. Give this or oidc.'),
    oidc: oidcAccess.optional().describe('Access for people who log in with this issuer. Give this or token.'),
  })
  .refine((given) => Boolean(given.clusterRef ?? given.requestRef), 'needs clusterRef or requestRef')
  .refine((given) => Boolean(given.token) !== Boolean(given.oidc), 'needs either token or oidc');

const status = commonStatus.extend({
  secretRef: localRef.optional().describe('The Secret beside the request that holds the kubeconfig.'),
});

export type AccessRequest = Resource<typeof spec, typeof status>;

export const AccessRequests: Definition<AccessRequest> = {
  apiVersion: 'clusters.openmcp.cloud/v1alpha1',
  kind: 'AccessRequest',
  plural: 'accessrequests',
  namespaced: true,
  shortNames: ['ar', 'areq'],
  description: "Asks for a kubeconfig for a cluster. The cluster's provider writes it into a Secret.",
  columns: [
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Cluster', jsonPath: '.spec.clusterRef.name' },
    { name: 'Secret', jsonPath: '.status.secretRef.name' },
  ],
  selectableFields: ['.status.phase'],
  spec,
  status,
};
