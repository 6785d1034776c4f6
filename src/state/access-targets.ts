import { type AccessRequest, AccessRequests } from '../api/access-request.ts';
import { keyOf } from '../api/meta.ts';
import { MultiMap } from '../landscape/multi-map.ts';
import type { Cache } from './cache.ts';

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
