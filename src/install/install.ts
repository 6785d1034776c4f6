import { type CustomResourceDefinition, CustomResourceDefinitions } from '../api/core.ts';
import { Label } from '../api/keys.ts';
import type { KubeObject } from '../api/meta.ts';
import { readShipped } from '../documents/shipped.ts';
import { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { Discovery } from '../kube/discovery.ts';
import { waitUntil } from '../kube/wait.ts';
import { type ConfigSources, readConfig } from '../state/config-sources.ts';
import { asBerth } from './as-berth.ts';
import { applyConfig } from './config-purposes.ts';
import { type Outside, prepareOutside } from './outside.ts';
import { choosePreset, createPreset, type PresetChoice } from './presets.ts';
import { registrations } from './registrations.ts';
import { shippedSets } from './sets.ts';
import { reportUnmappedPurposes, retireControlPlaneService } from './takeover.ts';

export interface InstallOptions extends PresetChoice, ConfigSources {
  /** Leaves the Go operator's ControlPlane service running. */
  skipMcpPlatformService?: boolean;
  /** For a Berth that runs outside the cluster. */
  outside?: Outside;
  report: (line: string) => void;
}

/** Installs or upgrades. The registrations come last, so that nothing before them needs a running Berth. */
export async function install(connection: Connection, options: InstallOptions): Promise<void> {
  const { namespace, outside, report } = options;
  const client = new KubeClient(connection);
  const discovery = new Discovery(client);
  const applyAll = async (objects: KubeObject[], writer = client): Promise<void> => {
    for (const object of objects) await writer.apply(await discovery.kindOf(object), object);
  };
  try {
    // Before the first write: a missing flag or a bad config must leave the cluster as it was.
    const config = await readConfig(client, options);
    const preset = await choosePreset(client, namespace, options, config !== undefined);

    const crds = await readShipped<CustomResourceDefinition>('manifests/crds', namespace);
    const platformCrds = crds.filter(({ metadata }) => metadata.labels?.[Label.crdCluster] === 'platform');
    await Promise.all(platformCrds.map((crd) => establish(client, crd)));
    report(`Applied ${platformCrds.length} CRDs.`);

    await applyAll(await readShipped('manifests/namespace.yaml', namespace));
    await applyAll(await readShipped('manifests/rbac', namespace));
    report(`Applied namespace ${namespace}, the service account and its roles.`);

    if (config) {
      for (const key of config.inert) report(`${key} in the config has no effect.`);
      await asBerth(client, connection, namespace, (berth) => applyConfig(berth, config.purposes, report));
    }
    if (preset) report(await createPreset(client, namespace, preset));
    else report('Left the presets alone: they belong to the administrator now.');
    if (config) await reportUnmappedPurposes(client, report);
    if (!options.skipMcpPlatformService) await retireControlPlaneService(client, namespace, report);

    const { sources, sets } = await shippedSets(namespace);
    await applyAll(sources);
    if (sets.length > 0) {
      await asBerth(client, connection, namespace, (berth) => applyAll(sets, berth));
      report(`Applied ${sets.length} ResourceSets.`);
    }

    const target = outside && (await prepareOutside(client, connection, namespace, outside, report));
    await applyAll(await registrations(namespace, target));
    report(`Registered the webhooks at ${outside?.url ?? `Service ${namespace}/berth`}.`);
  } finally {
    await client.close();
  }
}

async function establish(client: KubeClient, crd: CustomResourceDefinition): Promise<void> {
  await client.apply(CustomResourceDefinitions, crd);
  await waitUntil(`CRD ${crd.metadata.name} is established`, async () => {
    const conditions = (await client.get(CustomResourceDefinitions, crd.metadata))?.status?.conditions;
    return conditions?.some(({ type, status }) => type === 'Established' && status === 'True') ?? false;
  });
}
