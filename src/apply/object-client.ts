import type { Kind } from '../api/meta.ts';
import type { KubeClient } from '../kube/client.ts';
import type { CallOptions } from '../kube/transport.ts';

/** The calls for one object. */
export interface ObjectClient {
  client: KubeClient;
  kind: Kind;
  options: CallOptions;
}
