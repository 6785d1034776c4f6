import { z } from 'zod';
import { endpoint } from './cluster.ts';
import { commonStatus } from './conditions.ts';
import { type Definition, localRef, type Resource } from './definition.ts';
import { oidcProvider, roleBinding, tokenAccess } from './rights.ts';

const spec = z.object({
  iam: z
    .object({
      tokens: z
        .array(tokenAccess.extend({ name: z.string().min(1).describe('Tells this token from the others.') }))
        .optional()
        .describe('Kubeconfigs with a token.'),
      oidc: z
        .object({
          defaultProvider: z
            .object({ roleBindings: z.array(roleBinding).optional().describe('Who gets which roles.') })
            .optional()
            .describe("Login with the landscape's own issuer."),
          extraProviders: z.array(oidcProvider).optional().describe('Login with further issuers.'),
        })
        .optional()
        .describe('Kubeconfigs for people.'),
    })
    .describe('Who may reach the control plane.'),
});

const status = commonStatus.extend({
  access: z.record(z.string(), localRef).optional().describe('The Secret of each token and issuer.'),
  endpoints: z.array(endpoint).optional().describe('Where the control plane can be reached.'),
});

export type ControlPlane = Resource<typeof spec, typeof status>;

export const ControlPlanes: Definition<ControlPlane> = {
  apiVersion: 'core.open-control-plane.io/v2alpha1',
  kind: 'ControlPlane',
  plural: 'controlplanes',
  namespaced: true,
  cluster: 'onboarding',
  shortNames: ['cp', 'ctrlp'],
  description: "A customer's order of a Kubernetes control plane, with kubeconfigs for it.",
  columns: [{ name: 'Phase', jsonPath: '.status.phase' }],
  selectableFields: ['.status.phase'],
  spec,
  status,
};

export const ManagedControlPlanesV2: Definition<ControlPlane> = {
  ...ControlPlanes,
  apiVersion: 'core.openmcp.cloud/v2alpha1',
  kind: 'ManagedControlPlaneV2',
  plural: 'managedcontrolplanev2s',
  shortNames: ['mcpv2'],
  description: 'The earlier name of ControlPlane.',
  status: status.omit({ endpoints: true }),
};
