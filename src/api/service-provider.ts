import { z } from 'zod';
import { commonStatus } from './conditions.ts';
import type { Definition, Resource } from './definition.ts';

const spec = z.object({ image: z.string().min(1).describe("The provider's container image.") });

const status = commonStatus.extend({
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

export type ServiceProvider = Resource<typeof spec, typeof status>;
export type PlatformService = Resource<typeof spec, typeof commonStatus>;

export const ServiceProviders: Definition<ServiceProvider> = {
  apiVersion: 'openmcp.cloud/v1alpha1',
  kind: 'ServiceProvider',
  plural: 'serviceproviders',
  namespaced: false,
  description: 'An operator that offers a service to customers. Berth installs it.',
  columns: [{ name: 'Phase', jsonPath: '.status.phase' }],
  selectableFields: ['.status.phase'],
  spec,
  status,
};

export const PlatformServices: Definition<PlatformService> = {
  ...ServiceProviders,
  kind: 'PlatformService',
  plural: 'platformservices',
  description: 'An operator that serves the landscape itself. Berth installs it.',
  status: commonStatus,
};
