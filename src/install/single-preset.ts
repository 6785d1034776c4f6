import { MADE_FROM } from '../api/config-file.ts';
import { ConfigMaps } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import type { Metadata } from '../api/meta.ts';
import { type Purpose, Purposes } from '../api/purpose.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { asBerth } from './as-berth.ts';
import { RECORD } from './presets.ts';

/** On the record of presets: from here on, `sharedControlPlanes` can only be an administrator's word. */
const CHECKED = `${BERTH_PREFIX}shared-control-planes-checked`;

interface ManagedMetadata extends Metadata {
  managedFields?: { fieldsV1?: object }[];
}

/** The `single` preset of Berth 0.1 made each ControlPlane an administrator of the platform cluster. Takes that back, once. */
export async function unshareSinglePreset(
  client: KubeClient,
  connection: Connection,
  namespace: string,
  report: (line: string) => void,
): Promise<void> {
  const record = await client.get(ConfigMaps, { namespace, name: RECORD });
  if (!record || record.metadata.annotations?.[CHECKED]) return;
  const purpose = await client.get(Purposes, { name: 'mcp' });
  if (purpose && isSharedByPreset(purpose)) {
    const spec = { ...purpose.spec, sharedControlPlanes: undefined };
    await asBerth(
      client,
      connection,
      namespace,
      async (berth) => void (await berth.replace(Purposes, { ...purpose, spec })),
    );
    report(
      'Removed sharedControlPlanes from Purpose mcp: it made every ControlPlane an administrator of the platform cluster. ' +
        'Their access there ends. To allow it on purpose, set it to true again.',
    );
  }
  await client.patch(ConfigMaps, record.metadata, { metadata: { annotations: { [CHECKED]: 'true' } } });
}

/** The field is the preset's if it came with the preset's label, and nobody has stated it since. */
function isSharedByPreset({ metadata, spec }: Purpose): boolean {
  if (metadata.labels?.[MADE_FROM] !== 'preset' || !spec.sharedControlPlanes) return false;
  if (metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration']?.includes('sharedControlPlanes'))
    return false;
  const { managedFields = [] }: ManagedMetadata = metadata;
  return managedFields
    .map(({ fieldsV1 }) => JSON.stringify(fieldsV1 ?? {}))
    .every((fields) => !fields.includes('"f:sharedControlPlanes"') || fields.includes(`"f:${MADE_FROM}"`));
}
