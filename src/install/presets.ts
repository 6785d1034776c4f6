import { Clusters } from '../api/cluster.ts';
import { BUILT_INS, type ClusterProvider, ClusterProviders } from '../api/cluster-provider.ts';
import { MADE_FROM } from '../api/config-file.ts';
import { type ConfigMap, ConfigMaps } from '../api/core.ts';
import { DEFINITIONS } from '../api/definitions.ts';
import type { Preset } from '../api/install.ts';
import { headOf, isA, type KubeObject } from '../api/meta.ts';
import type { Purpose } from '../api/purpose.ts';
import { readShipped } from '../documents/shipped.ts';
import type { KubeClient } from '../kube/client.ts';

/** Lists the presets that were created, so that what an administrator has deleted stays deleted. */
export const RECORD = 'berth-presets';

export const PRESET_MANAGER = 'berth-preset';

export interface PresetChoice {
  /** Absent means no change in an old landscape. A new one gets `production`, unless a config takes its place. */
  preset?: Preset;
  /** The class of the templates. */
  class?: string;
}

export interface ChosenPreset extends Pick<PresetChoice, 'class'> {
  /** `config` is what a config does not say: the platform Cluster. */
  preset: Preset | 'config';
  record: ConfigMap['data'];
}

/** Undefined when there is nothing to create. */
export async function choosePreset(
  client: KubeClient,
  namespace: string,
  choice: PresetChoice,
  hasConfig: boolean,
): Promise<ChosenPreset | undefined> {
  const record = (await client.get(ConfigMaps, { namespace, name: RECORD }))?.data;
  const usual = hasConfig ? 'config' : 'production';
  const preset = choice.preset ?? (record ? undefined : usual);
  if (!preset || record?.[preset]) return undefined;
  if (preset === 'production' && !choice.class) {
    throw new Error(
      'The production preset needs --class: the class of the clusters that Berth creates. Or use --preset single, or --config.',
    );
  }
  return { preset, class: choice.class, record };
}

export async function createPreset(client: KubeClient, namespace: string, chosen: ChosenPreset): Promise<string> {
  let created = 0;
  // A landscape that is taken over has its platform Cluster, under any name and with a provider of its own.
  const registered = (await client.list(Clusters)).items.some(({ spec }) => spec.purposes?.includes('platform'));
  for (const object of await objectsOf(chosen, namespace, registered)) {
    const kind = DEFINITIONS.find((definition) => isA(definition, object));
    if (!kind || (await client.get(kind, object.metadata))) continue;
    // Not a create: for a few seconds after a CRD is established, the API server delays each of those by two.
    await client.apply(kind, object, { fieldManager: PRESET_MANAGER });
    created++;
  }
  const data = { ...chosen.record, [chosen.preset]: 'created' };
  await client.apply(ConfigMaps, { ...headOf(ConfigMaps, { namespace, name: RECORD }), data });
  return `Created ${created} objects of the ${chosen.preset} preset.`;
}

/** In an order that the rules accept, in case the webhooks are already registered. */
async function objectsOf(chosen: ChosenPreset, namespace: string, registered: boolean): Promise<KubeObject[]> {
  const { preset, class: templateClass } = chosen;
  if (preset === 'none') return [];
  const file = `manifests/presets/${preset}.yaml`;
  const purposes = preset === 'config' && registered ? [] : await readShipped<Purpose>(file, namespace);
  for (const { metadata, spec } of purposes) {
    metadata.labels = { [MADE_FROM]: 'preset' };
    if (!spec.template) continue;
    spec.template.spec.class = templateClass;
    if (templateClass !== 'local') delete spec.template.spec.capacity;
  }
  const providers = BUILT_INS.filter((builtIn) => builtIn === templateClass).map(
    (builtIn): ClusterProvider => ({
      ...headOf(ClusterProviders, { name: builtIn }),
      spec: { class: builtIn, builtIn },
    }),
  );
  const platform = registered ? [] : await readShipped('manifests/presets/platform.yaml', namespace);
  return [...purposes, ...providers, ...platform];
}
