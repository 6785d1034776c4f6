import { Clusters } from './cluster.ts';
import { ClusterProfiles } from './cluster-profile.ts';
import { ClusterProviders } from './cluster-provider.ts';
import { ClusterRequests } from './cluster-request.ts';
import type { Definition } from './definition.ts';
import { Policies } from './policy.ts';
import { Purposes } from './purpose.ts';

/** Every kind whose CRD is in `manifests/crds`. */
export const DEFINITIONS: readonly Definition[] = [
  Clusters,
  ClusterRequests,
  ClusterProfiles,
  ClusterProviders,
  Purposes,
  Policies,
];
