import type { Secret } from '../../api/core.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { Discovery } from '../../kube/discovery.ts';
import type { Cache } from '../../runtime/cache.ts';
import type { EventRecorder } from '../../runtime/events.ts';
import type { Informer } from '../../runtime/informer.ts';
import type { State } from '../../state/state.ts';
import type { KubeconfigChecks } from './kubeconfig-checks.ts';
import type { Relations } from './relations.ts';

export interface Onboarding {
  client: KubeClient;
  cache: Cache;
  discovery: Discovery;
  /** The kubeconfig Secrets that were copied there. */
  copies: Informer<Secret>;
  events: EventRecorder;
}

/** A ControlPlane lives on one cluster, and most of what it causes on another. */
export interface Context {
  platform: State;
  onboarding: Onboarding;
  relations: Relations;
  checks: KubeconfigChecks;
}
