import { type AccessRequest, AccessRequests } from '../api/access-request.ts';
import { keyOf } from '../api/meta.ts';
import type { Cache } from '../runtime/cache.ts';
import { MultiMap } from '../runtime/multi-map.ts';

/** The keys of the AccessRequests that name each Cluster, or each ClusterRequest, until `signal` aborts. */
export function accessRequestsBy(field: 'clusterRef' | 'requestRef', cache: Cache, signal: AbortSignal): MultiMap {
  const index = new MultiMap();
  const target = (access?: AccessRequest): string | undefined => {
    const ref = access?.spec[field];
    return ref && keyOf(ref);
  };
  cache.watch(AccessRequests, signal, ({ key, next, previous }) => {
    index.delete(target(previous), key);
    index.add(target(next), key);
  });
  return index;
}
