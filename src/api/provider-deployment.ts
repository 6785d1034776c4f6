import { z } from 'zod';
import { commonStatus } from './conditions.ts';
import { localRef, namespaceName, type Resource } from './definition.ts';
import { resourceList } from './quantity.ts';

/** Variables that tell every provider pod about itself, and the field that each comes from. */
export const POD_VARIABLES: ReadonlyMap<string, string> = new Map([
  ['POD_NAME', 'metadata.name'],
  ['POD_NAMESPACE', 'metadata.namespace'],
  ['POD_IP', 'status.podIP'],
  ['POD_SERVICE_ACCOUNT_NAME', 'spec.serviceAccountName'],
]);

const MAX_ROLES = 64;

/** Linux passes no longer argument or variable to a program. */
const argument = z.string().max(131_072);

/** Server-side apply merges such a list by `key`, and the API server refuses two entries with one key. */
function listBy<Item extends z.ZodType>(key: string, item: Item): z.ZodArray<Item> {
  return z.array(item).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] });
}

const variable = z.object({
  name: z
    .string()
    .min(1)
    .refine((name) => !POD_VARIABLES.has(name), 'is set by Berth for every provider: remove it')
    .describe('Its name.'),
  value: argument.optional().describe('Its value.'),
});

const boundRole = z.object({
  kind: z.enum(['Role', 'ClusterRole']).describe('The kind of an existing role.'),
  name: z
    .string()
    .max(253)
    .regex(/^[^/%]+$/, 'must be the name of a role, which has no "/" or "%"')
    .describe('Its name.'),
  namespace: namespaceName
    .optional()
    .describe("Where it applies. Default: everywhere for a ClusterRole, and Berth's namespace for a Role."),
});
export type BoundRole = z.output<typeof boundRole>;

const boundRoles = z.array(boundRole).max(MAX_ROLES).optional();

/** How a provider is run. All three provider kinds have these fields. */
export const deploymentSpec = z.object({
  image: z.string().min(1).describe("The provider's container image."),
  imagePullSecrets: z.array(localRef).optional().describe("Secrets in Berth's namespace for pulling the image."),
  initCommand: z.array(argument).optional().describe('The first arguments of the init Job. Default: init.'),
  runCommand: z.array(argument).optional().describe('The first arguments of the Deployment. Default: run.'),
  env: listBy('name', variable).optional().describe('Environment variables of both workloads.'),
  verbosity: z
    .enum(['DEBUG', 'INFO', 'ERROR', 'debug', 'info', 'error'])
    .optional()
    .meta({ default: 'INFO', description: 'How much the provider logs.' }),
  runReplicas: z
    .int32()
    .min(1)
    .optional()
    .meta({ default: 1, description: 'How many pods run. More than one are told to elect a leader.' }),
  extraVolumes: listBy('name', z.looseObject({ name: z.string().min(1).describe('Name of the volume.') }))
    .optional()
    .describe('Volumes of both workloads, as in a Pod.'),
  extraVolumeMounts: listBy(
    'mountPath',
    z.looseObject({
      name: z.string().min(1).describe('Name of the volume.'),
      mountPath: z.string().min(1).describe('Where it is mounted.'),
    }),
  )
    .optional()
    .describe('Volume mounts of both workloads, as in a container.'),
  topologySpreadConstraints: listBy(
    'topologyKey',
    z.looseObject({
      topologyKey: z.string().describe('The node label whose values are the domains.'),
      maxSkew: z.int32().describe('By how many pods two domains may differ.'),
      whenUnsatisfiable: z.string().describe('DoNotSchedule or ScheduleAnyway.'),
    }),
  )
    .optional()
    .describe("How the Deployment's pods are spread, as in a Pod. Berth sets the label selectors."),
  metrics: z
    .object({
      disabled: z.boolean().optional().meta({ default: false, description: 'Leaves out the port and its Service.' }),
      path: z.string().optional().describe('Where metrics are served. Default: /metrics.'),
      port: z.int32().min(1).max(65535).optional().describe('The port. Default: 8080.'),
    })
    .optional()
    .describe("The provider's metrics endpoint."),
  resources: z
    .object({
      requests: resourceList.optional().describe('What each pod is guaranteed.'),
      limits: resourceList.optional().describe('What each pod may use at most.'),
    })
    .optional()
    .describe('Compute resources of both workloads, as in a container.'),
  roles: z
    .object({
      init: boundRoles.describe('Roles of the init Job. Default: cluster-admin. Empty is none.'),
      run: boundRoles.describe('Roles of the Deployment. Default: cluster-admin. Empty is none.'),
    })
    .optional()
    .describe("The provider's rights on the platform cluster."),
});

export const deploymentStatus = commonStatus.extend({
  metrics: z
    .object({
      serviceRef: z
        .object({
          name: z.string().describe('Name of the Service.'),
          namespace: z.string().describe('Namespace of the Service.'),
        })
        .describe('The Service in front of the metrics port.'),
    })
    .optional()
    .describe("Where the provider's metrics are."),
});

/** A provider of any kind that runs from an image. */
export type DeployedProvider = Resource<typeof deploymentSpec, typeof deploymentStatus>;
