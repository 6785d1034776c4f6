import type { V1JSONSchemaProps as Schema } from '@kubernetes/client-node';
import { type CustomResourceDefinition, CustomResourceDefinitions } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import type { KubeClient } from '../kube/client.ts';
import { waitUntil } from '../kube/wait.ts';

/** An `init` that would drop fields also drops this annotation, and the policy berth-crd-fields refuses that. */
const KEEPS_FIELDS = `${BERTH_PREFIX}keeps-fields`;

/** Applies a CRD, and waits until it is served. */
export async function establish(client: KubeClient, crd: CustomResourceDefinition): Promise<void> {
  const stored = await client.get(CustomResourceDefinitions, crd.metadata);
  await client.apply(CustomResourceDefinitions, keepingFields(crd, stored));
  await waitUntil(`CRD ${crd.metadata.name} is established`, async () => {
    const conditions = (await client.get(CustomResourceDefinitions, crd.metadata))?.status?.conditions;
    return conditions?.some(({ type, status }) => type === 'Established' && status === 'True') ?? false;
  });
}

/** The API server prunes what a CRD does not name. So the fields and versions that a newer Berth added stay in it. */
export function keepingFields(
  shipped: CustomResourceDefinition,
  stored: CustomResourceDefinition | undefined,
): CustomResourceDefinition {
  const crd = structuredClone(shipped);
  crd.metadata.annotations = { ...crd.metadata.annotations, [KEEPS_FIELDS]: 'true' };
  for (const version of stored?.spec.versions ?? []) {
    const same = crd.spec.versions.find(({ name }) => name === version.name);
    if (same) addUnknown(same.schema?.openAPIV3Schema, version.schema?.openAPIV3Schema);
    else crd.spec.versions.push({ ...version, storage: false });
  }
  return crd;
}

function addUnknown(schema: Schema | undefined, stored: Schema | undefined): void {
  if (!schema || !stored || schema.type !== stored.type) return;
  const { properties } = schema;
  for (const [name, field] of Object.entries(stored.properties ?? {})) {
    if (properties && Object.hasOwn(properties, name)) addUnknown(properties[name], field);
    else if (properties) properties[name] = field;
  }
  for (const child of ['items', 'additionalProperties'] as const) {
    addUnknown(schema[child] as Schema | undefined, stored[child] as Schema | undefined);
  }
}
