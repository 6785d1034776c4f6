import { z } from 'zod';
import type { KubeClient } from './client.ts';

export interface UserInfo {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

export interface ResourceAttributes {
  verb: string;
  group: string;
  resource: string;
  /** Absent is every namespace, and every name. */
  namespace?: string;
  name?: string;
}

const review = z.object({ status: z.object({ allowed: z.boolean() }) });

/** Asks the API server's own authorizers, quickly enough to answer an admission call. */
export async function isAllowed(
  client: KubeClient,
  user: UserInfo,
  resourceAttributes: ResourceAttributes,
): Promise<boolean> {
  const { username, ...identity } = user;
  const spec = { user: username, ...identity, resourceAttributes };
  const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
  const answer = await client.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
    body,
    timeoutMs: 2000,
  });
  return review.parse(answer).status.allowed;
}
