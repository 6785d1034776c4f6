import type { V1JobCondition } from '@kubernetes/client-node';
import type { DeployedProvider } from '../../api/provider-deployment.ts';
import type { Deployment, Job, Pod } from '../../api/workloads.ts';
import { whyUnhealthy } from '../../apply/health.ts';
import { refusalOfPods, sentence, troubleOf } from '../../landscape/pod-trouble.ts';
import { delayAfter } from '../../runtime/backoff.ts';
import { ATTEMPT, GENERATION } from './workloads.ts';

const RETRY = { firstMs: 10_000, lastMs: 600_000 };

/** Whether the Job ran for this generation of this provider, and not for an earlier provider of the same name. */
export function isCurrent({ metadata }: Job, provider: DeployedProvider): boolean {
  const owner = metadata.ownerReferences?.find(({ controller }) => controller);
  const sameProvider = !owner || owner.uid === provider.metadata.uid;
  return sameProvider && metadata.annotations?.[GENERATION] === String(provider.metadata.generation);
}

export function hasSucceeded(job: Job): boolean {
  return (job.status?.succeeded ?? 0) > 0;
}

export function attemptOf({ metadata }: Job): number {
  return Math.max(1, Number.parseInt(metadata.annotations?.[ATTEMPT] ?? '', 10) || 1);
}

/** For a Job that has failed for good: why, and when the next is due. Both follow from the Job, so they survive a restart. */
export function failureOf(job: Job, pods: Pod[]): { why: string; retryAt: Date } | undefined {
  const failed = job.status?.conditions?.find(({ type, status }) => type === 'Failed' && status === 'True');
  if (!failed) return undefined;
  const delay = delayAfter(attemptOf(job) - 1, RETRY);
  const why = troubleOf(podsOf(job, pods)) ?? sentence(`${failed.reason}: ${failed.message}`);
  return { why, retryAt: new Date(timeOf(failed, job) + delay) };
}

/** Pods of the Job before this one linger until they are collected. */
export function podsOf(job: Job, pods: Pod[]): Pod[] {
  return pods.filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === job.metadata.uid));
}

/** Why the Deployment is not ready. Undefined once every replica is up to date and available, and no old one is left. */
export function whyNotReady(deployment: Deployment, pods: Pod[]): string | undefined {
  const { metadata, spec, status = {} } = deployment;
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const wanted = spec?.replicas ?? 1;
  if (observedGeneration < (metadata.generation ?? 0)) return `Deployment ${metadata.name} is being rolled out.`;
  if (!whyUnhealthy(deployment) && replicas === wanted) return undefined;

  const counts = `Deployment ${metadata.name} wants ${wanted} and has ${replicas} pods: ${updatedReplicas} up to date, ${availableReplicas} available.`;
  const cause = refusalOfPods(deployment) ?? troubleOf(pods);
  return cause ? `${counts} ${cause}` : counts;
}

function timeOf({ lastTransitionTime }: V1JobCondition, { metadata }: Job): number {
  return new Date(lastTransitionTime ?? metadata.creationTimestamp ?? 0).getTime();
}
