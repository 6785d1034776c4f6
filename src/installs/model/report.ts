import { type Observation, withConditions } from '../../api/conditions.ts';
import type { DeployedProvider } from '../../api/provider-deployment.ts';

type Status = NonNullable<DeployedProvider['status']>;

/** Each reason belongs to one condition, and has one status. InitBlocked, InitFailed and UninstallBlocked are Berth's own. */
const REASONS = {
  InitPending: ['Initialized', 'Unknown'],
  InitJobCreationFailed: ['Initialized', 'False'],
  InitRunning: ['Initialized', 'False'],
  InitBlocked: ['Initialized', 'False'],
  InitFailed: ['Initialized', 'False'],
  InitCompleted: ['Initialized', 'True'],
  ProviderInstallationPending: ['Ready', 'Unknown'],
  ProviderInstallationFailed: ['Ready', 'False'],
  ProviderNotReady: ['Ready', 'False'],
  ProviderReady: ['Ready', 'True'],
  UninstallBlocked: ['Uninstalled', 'False'],
  Uninstalling: ['Uninstalled', 'False'],
  UninstallFailed: ['Uninstalled', 'False'],
} as const;

const OWN_CONDITIONS = new Set<string>(Object.values(REASONS).map(([type]) => type));

/** How far an install or an uninstall has come. */
export interface Report {
  reason: keyof typeof REASONS;
  message: string;
  metrics?: Status['metrics'];
  /** When to look again, for what no watch will tell. */
  dueAt?: Date;
}

/** The status fields that are Berth's. `resources` and other conditions are the provider's, and stay. */
export function statusOf({ metadata, status }: DeployedProvider, report: Report, now: Date): Status {
  const observed = withImplied(report).map(({ reason, message }): Observation => {
    const [type, holds] = REASONS[reason];
    return { type, status: holds, reason, message, observedGeneration: metadata.generation };
  });
  const kept = status?.conditions?.filter(
    ({ type }) => !OWN_CONDITIONS.has(type) || observed.some((observation) => observation.type === type),
  );
  const uninstalling = REASONS[report.reason][0] === 'Uninstalled';
  return {
    observedGeneration: metadata.generation,
    phase: uninstalling ? 'Uninstalling' : report.reason === 'ProviderReady' ? 'Ready' : 'Progressing',
    conditions: withConditions(kept, observed, now),
    metrics: report.metrics,
  };
}

/** An install has two steps, and where one stands says where the other does. */
function withImplied(report: Report): Report[] {
  switch (REASONS[report.reason][0]) {
    case 'Initialized':
      return [report, { reason: 'ProviderInstallationPending', message: 'Waiting for the init Job.' }];
    case 'Ready':
      return [{ reason: 'InitCompleted', message: 'The init Job has succeeded.' }, report];
    case 'Uninstalled':
      return [report];
  }
}
