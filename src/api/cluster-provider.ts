import { z } from 'zod';
import { type Definition, objectName, type Resource } from './definition.ts';
import { hostedSpec } from './hosted.ts';
import { deploymentSpec, deploymentStatus } from './provider-deployment.ts';

const builtIn = z.enum(['local', 'existing', 'kind', 'hosted']);
export type BuiltIn = z.output<typeof builtIn>;
export const BUILT_INS: readonly BuiltIn[] = builtIn.options;

const spec = deploymentSpec
  .extend({
    class: objectName.optional().describe('The class of Clusters that it is responsible for. Default: its name.'),
    builtIn: builtIn.optional().describe('A provider that Berth itself runs, instead of image.'),
    hosted: hostedSpec.optional().describe('The settings of the built-in provider hosted.'),
    // A Go client writes an absent image as "".
    image: z.string().optional().describe("The provider's container image."),
  })
  .refine((given) => !given.image !== !given.builtIn, 'needs either image or builtIn')
  .refine((given) => !given.hosted || given.builtIn === 'hosted', 'takes hosted only with builtIn: hosted');

export type ClusterProvider = Resource<typeof spec, typeof deploymentStatus>;

export const ClusterProviders: Definition<ClusterProvider> = {
  apiVersion: 'openmcp.cloud/v1alpha1',
  kind: 'ClusterProvider',
  plural: 'clusterproviders',
  namespaced: false,
  description: 'The operator that runs all Clusters of one class.',
  columns: [
    { name: 'Class', jsonPath: '.spec.class' },
    { name: 'Built-In', jsonPath: '.spec.builtIn' },
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Image', jsonPath: '.spec.image', wide: true },
  ],
  selectableFields: ['.spec.class', '.status.phase'],
  spec,
  status: deploymentStatus,
};

export function classOfProvider(provider: ClusterProvider): string {
  return provider.spec.class ?? provider.metadata.name;
}
