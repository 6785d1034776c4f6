import { type IsolationMode, TenantLabel } from '../../api/isolation.ts';
import type { KubeObject, NamespacedName } from '../../api/meta.ts';
import { cut } from '../../landscape/names.ts';

/** Everybody who asked for no isolation. */
export const ORDINARY = 'ordinary pods';

export type IsolatedOwner = `${'purpose' | 'request'} ${string}`;

/** Pods may share a node exactly when they have the same owner. It reads well in a sentence. */
export type Owner = IsolatedOwner | typeof ORDINARY;

/** What a namespace's labels say about its pods. */
export interface Tenant {
  owner: Owner;
  purpose?: string;
  request?: string;
}

const MAX_LABEL_VALUE = 63;

export function tenantLabels(purpose: string, request: NamespacedName, mode: IsolationMode): Record<string, string> {
  return {
    [TenantLabel.purpose]: cut(purpose, MAX_LABEL_VALUE),
    // A namespace has no dot, so two requests never spell the same.
    [TenantLabel.request]: cut(`${request.namespace}.${request.name}`, MAX_LABEL_VALUE),
    [TenantLabel.isolation]: mode,
  };
}

export function tenantOf(namespace: KubeObject | undefined): Tenant {
  const { name = '', labels = {} } = namespace?.metadata ?? {};
  const [purpose, request] = [labels[TenantLabel.purpose], labels[TenantLabel.request]];
  const mode = labels[TenantLabel.isolation];
  if (mode !== 'Purpose' && mode !== 'Tenant') return { owner: ORDINARY, purpose, request };
  // An isolated namespace that does not say whose it is shares with nobody.
  const owner: Owner = mode === 'Purpose' && purpose ? `purpose ${purpose}` : `request ${request || name}`;
  return { owner, purpose, request };
}

export function isIsolated(owner: Owner): owner is IsolatedOwner {
  return owner !== ORDINARY;
}
