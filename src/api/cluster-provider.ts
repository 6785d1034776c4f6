import { z } from 'zod';
import { commonStatus } from './conditions.ts';
import { type Definition, objectName, type Resource } from './definition.ts';

const builtIn = z.enum(['local', 'existing', 'kind']);
export type BuiltIn = z.output<typeof builtIn>;
export const BUILT_INS: readonly BuiltIn[] = builtIn.options;

const spec = z
  .object({
    class: objectName.optional().describe('The class of Clusters that it is responsible for. Default: its name.'),
    builtIn: builtIn.optional().describe('A provider that Berth itself runs, instead of image.'),
    image: z.string().min(1).optional().describe("The provider's container image."),
  })
  .refine((given) => (given.image === undefined) !== (given.builtIn === undefined), 'needs either image or builtIn');

export type ClusterProvider = Resource<typeof spec, typeof commonStatus>;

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
  status: commonStatus,
};

export function classOfProvider(provider: ClusterProvider): string {
  return provider.spec.class ?? provider.metadata.name;
}
