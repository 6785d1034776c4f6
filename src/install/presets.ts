import { BUILT_INS, type ClusterProvider, ClusterProviders } from '../api/cluster-provider.ts';
import { type ConfigMap, ConfigMaps } from '../api/core.ts';
import { headOf } from '../api/definition.ts';
import { DEFINITIONS } from '../api/definitions.ts';
import type { Preset } from '../api/install.ts';
import { isA, type KubeObject } from '../api/meta.ts';
import type { Purpose } from '../api/purpose.ts';
import { readShipped } from '../documents/shipped.ts';
import type { KubeClient } from '../kube/client.ts';

/** Lists the presets that were created, so that what an administrator has deleted stays deleted. */
const RECORD = 'berth-presets';

export interface PresetChoice {
  /** Absent means `production` in a new landscape, and no change in an old one. */
  preset?: Preset;
  /** The class of the templates. */
  class?: string;
}

export interface ChosenPreset extends PresetChoice {
  preset: Preset;
  record: ConfigMap['data'];
}

/** Undefined when there is nothing to create. */
export async function choosePreset(
  client: KubeClient,
  namespace: string,
  choice: PresetChoice,
): Promise<ChosenPreset | undefined> {
  const record = (await client.get(ConfigMaps, { namespace, name: RECORD }))?.data;
  const { preset = record ? undefined : 'production' } = choice;
  if (!preset || record?.[preset]) return undefined;
  if (preset === 'production' && !choice.class) {
    throw new Error(
      'The production preset needs --class: the class of the clusters that Berth creates. Or use --preset single.',
    );
  }
  return { preset, class: choice.class, record };
}

export async function createPreset(client: KubeClient, namespace: string, chosen: ChosenPreset): Promise<string> {
  let created = 0;
  for (const object of await objectsOf(chosen, namespace)) {
    const kind = DEFINITIONS.find((definition) => isA(definition, object));
    if (!kind || (await client.get(kind, object.metadata))) continue;
    // Not a create: for a few seconds after a CRD is established, the API server delays each of those by two.
    await client.apply(kind, object, { fieldManager: 'berth-preset' });
    created++;
  }
  const data = { ...chosen.record, [chosen.preset]: 'created' };
  await client.apply(ConfigMaps, { ...headOf(ConfigMaps, { namespace, name: RECORD }), data });
  return `Created ${created} objects of the ${chosen.preset} preset.`;
}

/** In an order that the rules accept, in case the webhooks are already registered. */
async function objectsOf({ preset, class: templateClass }: ChosenPreset, namespace: string): Promise<KubeObject[]> {
  if (preset === 'none') return [];
  const purposes = await readShipped<Purpose>(`manifests/presets/${preset}.yaml`, namespace);
  for (const { spec } of purposes) if (spec.template) spec.template.spec.class = templateClass;
  const providers = BUILT_INS.filter((builtIn) => builtIn === templateClass).map(
    (builtIn): ClusterProvider => ({
      ...headOf(ClusterProviders, { name: builtIn }),
      spec: { class: builtIn, builtIn },
    }),
  );
  return [...purposes, ...providers, ...(await readShipped('manifests/presets/platform.yaml', namespace))];
}
