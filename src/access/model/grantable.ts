import type { Cluster } from '../../api/cluster.ts';
import type { OidcAccess } from '../../api/rights.ts';
import type { Connection } from '../../kube/connection.ts';

/** What it takes of a built-in provider to give and to take access. */
export interface Grantable {
  /** An administrator's way in, for granting access. Undefined while the cluster is not running. */
  connect(cluster: Cluster): Promise<Connection | undefined>;
  /** Makes these the only issuers that the cluster trusts, and tells whether it does by now. */
  trust?(cluster: Cluster, issuers: OidcAccess[]): Promise<boolean>;
  /** Tears the cluster down. A driver without it owns nothing, and its Clusters get no finalizer. */
  remove?(cluster: Cluster): Promise<void>;
  /** Whether the cluster runs on after `remove`, because Berth did not make it. */
  outlives?(cluster: Cluster): Promise<boolean>;
}
