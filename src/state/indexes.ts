import { type AccessRequest, AccessRequests } from '../api/access-request.ts';
import { keyOf } from '../api/meta.ts';
import type { Index } from '../runtime/cache.ts';

export const ACCESS_BY_CLUSTER: Index<AccessRequest> = {
  kind: AccessRequests,
  keyOf: ({ spec }) => spec.clusterRef && keyOf(spec.clusterRef),
};

export const ACCESS_BY_REQUEST: Index<AccessRequest> = {
  kind: AccessRequests,
  keyOf: ({ spec }) => spec.requestRef && keyOf(spec.requestRef),
};
