import { MADE_FROM } from '../api/config-file.ts';
import { ConfigMaps } from '../api/core.ts';
import { BERTH_PREFIX, LAST_APPLIED } from '../api/keys.ts';
import { type Purpose, Purposes } from '../api/purpose.ts';
import { managersOf, owns } from '../apply/managed-fields.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Connection } from '../kube/connection.ts';
import { asBerth } from './as-berth.ts';
import { RECORD } from './presets.ts';

/** On the record of presets: from here on, `sharedControlPlanes` can only be an administrator's word. */
const CHECKED = `${BERTH_PREFIX}shared-control-planes-checked`;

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
function isSharedByPreset(purpose: Purpose): boolean {
  const { labels, annotations } = purpose.metadata;
  if (labels?.[MADE_FROM] !== 'preset' || !purpose.spec.sharedControlPlanes) return false;
  if (annotations?.[LAST_APPLIED]?.includes('sharedControlPlanes')) return false;
  return managersOf(purpose)
    .filter((manager) => owns(manager, ['spec', 'sharedControlPlanes']))
    .every((manager) => owns(manager, ['metadata', 'labels', MADE_FROM]));
}
