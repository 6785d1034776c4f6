import { isDeepStrictEqual } from 'node:util';
import type { V1JSONSchemaProps as Schema } from '@kubernetes/client-node';
import { type CustomResourceDefinition, CustomResourceDefinitions } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import { isA, type KubeObject, nameOf } from '../api/meta.ts';
import type { KubeClient } from '../kube/client.ts';
import { Discovery } from '../kube/discovery.ts';
import { waitUntil } from '../kube/wait.ts';
import { contentOf, merged } from './content.ts';
import { isUsable } from './health.ts';
import type { ObjectClient } from './object-client.ts';
import { inStages } from './stages.ts';

/** An `init` that would drop fields also drops this annotation, and the policy berth-crd-fields refuses that. */
const KEEPS_FIELDS = `${BERTH_PREFIX}keeps-fields`;

/** Applies Berth's own manifests in their order, and waits until each can be used. */
export async function applyAll(client: KubeClient, objects: readonly KubeObject[]): Promise<void> {
  const discovery = new Discovery(client);
  for (const stage of inStages(objects, (object) => object)) {
    const apply = async (object: KubeObject): Promise<void> => {
      const kind = await discovery.kindOf(object);
      if (isUsable(await applyManifest({ client, kind, options: {} }, object))) return;
      await waitUntil(`${nameOf(object)} is established`, async () =>
        isUsable((await client.get(kind, object.metadata)) ?? object),
      );
    };
    // A CRD takes a while, and depends on nothing.
    const isCrd = (object: KubeObject): boolean => isA(CustomResourceDefinitions, object);
    await Promise.all(stage.filter(isCrd).map(apply));
    for (const object of stage) if (!isCrd(object)) await apply(object);
  }
}

export async function applyManifest({ client, kind, options }: ObjectClient, object: KubeObject): Promise<KubeObject> {
  if (!isA(CustomResourceDefinitions, object)) return client.apply(kind, object, options);
  const stored = await client.get(CustomResourceDefinitions, object.metadata, options);
  const crd = keepingFields(object, stored);
  // Finding out that a CRD is unchanged costs the API server far more than it costs here.
  return stored && saysAll(stored, crd) ? stored : client.apply(kind, crd, options);
}

function saysAll(stored: CustomResourceDefinition, crd: CustomResourceDefinition): boolean {
  const spec = { ...stored.spec, ...crd.spec, names: { ...stored.spec.names, ...crd.spec.names } };
  return isDeepStrictEqual(contentOf(merged(stored, { ...crd, spec })), contentOf(stored));
}

/** The API server prunes what a CRD does not name. So the fields and versions that a newer Berth added stay in it. */
function keepingFields(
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
