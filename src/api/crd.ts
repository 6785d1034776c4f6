import { z } from 'zod';
import type { Definition } from './definition.ts';
import { Label } from './keys.ts';
import type { KubeObject } from './meta.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

export function crdOf(definition: Definition): KubeObject & { spec: object } {
  const { kind, plural, shortNames, status } = definition;
  const [group, version] = definition.apiVersion.split('/');
  const columns = definition.columns.map(({ name, type = 'string', jsonPath, wide }) => ({
    name,
    type,
    jsonPath,
    priority: wide ? 1 : undefined,
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels: { [Label.crdCluster]: definition.cluster ?? 'platform' } },
    spec: {
      group,
      scope: definition.namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames, categories: ['berth'] },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: status && { status: {} },
          additionalPrinterColumns: [
            ...columns,
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          ],
          selectableFields: definition.selectableFields?.map((jsonPath) => ({ jsonPath })),
          schema: { openAPIV3Schema: schemaOf(definition) },
        },
      ],
    },
  };
}

export function schemaOf({ kind, description, spec, status }: Definition): Schema {
  const root = z.object({
    apiVersion: z.string().optional(),
    kind: z.string().optional(),
    metadata: z.object({}).optional(),
    spec: spec.describe(`What the ${kind} should be.`),
    ...(status && { status: status.optional().describe(`What the ${kind} is.`) }),
  });
  return structural(z.toJSONSchema(root.describe(description), { io: 'input' }));
}

/** Narrows JSON Schema to the structural subset that a CRD takes. What is left out, admission checks. */
function structural(schema: Schema): Schema {
  const { $schema: _dialect, propertyNames: _keys, properties, items, additionalProperties, ...rest } = schema;
  const open = { 'x-kubernetes-preserve-unknown-fields': true };
  if (rest['x-kubernetes-int-or-string'])
    return { ...rest, type: undefined, anyOf: [{ type: 'integer' }, { type: 'string' }] };
  if (rest.anyOf) return { description: rest.description, ...open };
  if (rest.maximum === Number.MAX_SAFE_INTEGER) Object.assign(rest, { maximum: undefined, format: 'int64' });
  if (rest.minimum === Number.MIN_SAFE_INTEGER) rest.minimum = undefined;

  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, structural(field as Schema)]);
  const values = additionalProperties as Schema | undefined;
  return {
    ...rest,
    ...(fields.length > 0 && { properties: Object.fromEntries(fields) }),
    ...(items && { items: structural(items as Schema) }),
    ...(values && (Object.keys(values).length > 0 ? { additionalProperties: structural(values) } : open)),
  };
}
