import { BERTH_PREFIX } from './keys.ts';

/** What a node may serve at one time: anybody, one purpose, or one request. */
export const ISOLATION_MODES = ['None', 'Purpose', 'Tenant'] as const;
export type IsolationMode = (typeof ISOLATION_MODES)[number];

export const SCHEDULER_NAME = 'berth';

/** The shipped ResourceSet that installs the scheduler, the extender and the pod webhook. */
export const ISOLATION_SET = 'node-isolation';

/** Where the scheduler and the extender run, in a granted cluster. */
export const ISOLATION_NAMESPACE = 'berth-isolation';

/** On a tenant namespace. They are all that the extender knows of the landscape. */
export const TenantLabel = {
  purpose: `${BERTH_PREFIX}purpose`,
  request: `${BERTH_PREFIX}request`,
  isolation: `${BERTH_PREFIX}node-isolation`,
} as const;

/** On a node. The values are those of a tenant namespace's labels. */
export const NodeLabel = {
  /** The extender writes one of these two while the node is taken. */
  takenByPurpose: `${BERTH_PREFIX}taken-by-purpose`,
  takenByRequest: `${BERTH_PREFIX}taken-by-request`,
  /** An administrator writes these. */
  dedicatedToPurpose: `${BERTH_PREFIX}dedicated-to-purpose`,
  dedicatedToRequest: `${BERTH_PREFIX}dedicated-to-request`,
} as const;

/** On a node: changed to make the scheduler try its waiting pods again. */
export const RETRY_ANNOTATION = `${BERTH_PREFIX}retry-pods`;

/** It has no value, because the default scheduler would show that to everybody whose pod it keeps off. */
export const ISOLATION_TAINT = { key: `${BERTH_PREFIX}isolated`, effect: 'NoSchedule' } as const;

export const ISOLATION_TOLERATION = { ...ISOLATION_TAINT, operator: 'Exists' } as const;
