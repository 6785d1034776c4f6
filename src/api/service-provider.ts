import { z } from 'zod';
import type { Definition, Resource } from './definition.ts';
import { type DeployedProvider, deploymentSpec, deploymentStatus } from './provider-deployment.ts';

const status = deploymentStatus.extend({
  resources: z
    .array(
      z.object({
        group: z.string().describe('Its API group.'),
        version: z.string().describe('Its version.'),
        kind: z.string().describe('Its kind.'),
      }),
    )
    .optional()
    .describe('The kinds that customers order on the onboarding cluster. Written by the provider.'),
});

export type ServiceProvider = Resource<typeof deploymentSpec, typeof status>;
export type PlatformService = DeployedProvider;

export const ServiceProviders: Definition<ServiceProvider> = {
  apiVersion: 'openmcp.cloud/v1alpha1',
  kind: 'ServiceProvider',
  plural: 'serviceproviders',
  namespaced: false,
  description: 'An operator that offers a service to customers. Berth installs it.',
  columns: [
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Image', jsonPath: '.spec.image', wide: true },
  ],
  selectableFields: ['.status.phase'],
  spec: deploymentSpec,
  status,
};

export const PlatformServices: Definition<PlatformService> = {
  ...ServiceProviders,
  kind: 'PlatformService',
  plural: 'platformservices',
  description: 'An operator that serves the landscape itself. Berth installs it.',
  status: deploymentStatus,
};
