import type { OidcIssuer } from './rights.ts';
import type { LabelSelector } from './selector.ts';

/** The parts of the Go operator's configuration that apply while Berth runs. Its purpose mappings become Purposes. */
export interface OperatorConfig {
  scheduler: { selectors: { requests?: LabelSelector } };
  accessRequest: { selector?: LabelSelector };
  managedControlPlane: {
    mcpClusterPurpose: string;
    defaultOIDCProvider?: Omit<OidcIssuer, 'name'>;
    reconcileMCPEveryXDays: number;
    exposedEndpoints: { name: string; renameTo?: string }[];
  };
}

export const DEFAULT_CONFIG: OperatorConfig = {
  scheduler: { selectors: {} },
  accessRequest: {},
  managedControlPlane: { mcpClusterPurpose: 'mcp', reconcileMCPEveryXDays: 0, exposedEndpoints: [] },
};
