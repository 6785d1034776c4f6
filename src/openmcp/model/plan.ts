import { isDeepStrictEqual } from 'node:util';
import { MADE_FROM } from '../../api/config-file.ts';
import { BERTH_PREFIX } from '../../api/keys.ts';
import { headOf, isPaused, isTerminating } from '../../api/meta.ts';
import { Policies, type Policy } from '../../api/policy.ts';
import type { Purpose } from '../../api/purpose.ts';

/** openMCP's components start in any order, and give up on a refused create. */
export const CONFIG_POLICY: Policy = {
  ...headOf(Policies, { name: 'openmcp-config' }),
  spec: {
    rules: [
      { name: 'known-purpose', action: 'Warn' },
      { name: 'class-has-provider', action: 'Warn' },
    ],
  },
};

export interface PurposePlan {
  create: Purpose[];
  /** With the `resourceVersion` that was compared. */
  replace: Purpose[];
  /** No longer mapped. Each goes once no request uses it. */
  unmapped: Purpose[];
  /** Names that are mapped, but whose Purpose is the administrator's. */
  foreign: string[];
}

/** On a Purpose: it has `sharedControlPlanes` because it was the default for ControlPlanes, and its mapping is silent. */
const IMPLIED_SHARING = `${BERTH_PREFIX}implied-sharing`;

/** Whoever made a Shared purpose the default for ControlPlanes has agreed to their sharing, unless they say otherwise. */
export function asDefaultForControlPlanes(purpose: Purpose): Purpose {
  const { metadata, spec } = purpose;
  if (spec.template?.spec.tenancy !== 'Shared' || spec.sharedControlPlanes !== undefined) return purpose;
  const annotations = { [IMPLIED_SHARING]: 'true' };
  return { ...purpose, metadata: { ...metadata, annotations }, spec: { ...spec, sharedControlPlanes: true } };
}

function isImplied({ metadata }: Purpose): boolean {
  return metadata.annotations?.[IMPLIED_SHARING] !== undefined;
}

/** What it takes for the stored Purposes to follow a config. */
export function planPurposes(wanted: readonly Purpose[], stored: readonly Purpose[]): PurposePlan {
  const plan: PurposePlan = { create: [], replace: [], unmapped: [], foreign: [] };
  const missing = new Map(wanted.map((purpose) => [purpose.metadata.name, purpose]));
  for (const current of stored) {
    const { name, labels, generation } = current.metadata;
    const stated = missing.get(name);
    // Another default, or a slip in its name, must not revoke the access of the ControlPlanes that are there.
    const mapped = stated && isImplied(current) ? asDefaultForControlPlanes(stated) : stated;
    missing.delete(name);
    if (isPaused(current) || isTerminating(current)) continue;

    const ours = labels?.[MADE_FROM] === 'config';
    // Nobody's work is lost when a mapping replaces a preset that was never edited.
    const untouchedPreset = labels?.[MADE_FROM] === 'preset' && generation === 1;
    if (!mapped) {
      if (ours) plan.unmapped.push(current);
    } else if (!ours && !untouchedPreset) {
      plan.foreign.push(name);
    } else if (!ours || !isDeepStrictEqual(current.spec, mapped.spec) || isImplied(current) !== isImplied(mapped)) {
      const { [IMPLIED_SHARING]: _implied, ...kept } = current.metadata.annotations ?? {};
      const annotations = { ...kept, ...mapped.metadata.annotations };
      const metadata = { ...current.metadata, labels: { ...labels, ...mapped.metadata.labels }, annotations };
      plan.replace.push({ ...mapped, metadata });
    }
  }
  return { ...plan, create: [...missing.values()] };
}
