import type { Discovery } from '../kube/discovery.ts';
import type { Context } from '../runtime/context.ts';
import type { State } from '../state/state.ts';
import type { KubeconfigChecks } from './kubeconfig-checks.ts';

export interface Onboarding extends Context {
  discovery: Discovery;
}

/** A ControlPlane lives on one cluster, and most of what it causes on another. */
export interface PlaneContext {
  platform: State;
  onboarding: Onboarding;
  checks: KubeconfigChecks;
}
