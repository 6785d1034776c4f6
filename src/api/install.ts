/** The namespace that the shipped YAML is written for. */
export const DEFAULT_NAMESPACE = 'berth-system';

/** The name of Berth's service account, Lease, Service and webhook registrations. */
export const BERTH = 'berth';

export const PRESETS = ['production', 'single', 'none'] as const;
export type Preset = (typeof PRESETS)[number];
