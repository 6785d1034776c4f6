import type { V1ContainerStatus, V1JobCondition } from '@kubernetes/client-node';
import { isTerminating } from '../../api/meta.ts';
import type { DeployedProvider } from '../../api/provider-deployment.ts';
import type { Deployment, Job, Pod } from '../../api/workloads.ts';
import { ATTEMPT, GENERATION } from './workloads.ts';

const FIRST_RETRY_MS = 10_000;
const LAST_RETRY_MS = 600_000;
const MAX_DETAIL_LENGTH = 512;
const CANNOT_PULL = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];
const STARTING = ['ContainerCreating', 'PodInitializing', 'CrashLoopBackOff'];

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
  const delay = Math.min(FIRST_RETRY_MS * 2 ** (attemptOf(job) - 1), LAST_RETRY_MS);
  const why = troubleOf(podsOf(job, pods)) ?? sentence(`${failed.reason}: ${failed.message}`);
  return { why, retryAt: new Date(timeOf(failed, job) + delay) };
}

/** Pods of the Job before this one linger until they are collected. */
export function podsOf(job: Job, pods: Pod[]): Pod[] {
  return pods.filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === job.metadata.uid));
}

/** Why the Deployment is not ready. Undefined once every replica is up to date and available, and no old one is left. */
export function whyNotReady({ metadata, spec, status = {} }: Deployment, pods: Pod[]): string | undefined {
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const wanted = spec?.replicas ?? 1;
  if (observedGeneration < (metadata.generation ?? 0)) return `Deployment ${metadata.name} is being rolled out.`;
  if ([replicas, updatedReplicas, availableReplicas].every((count) => count === wanted)) return undefined;

  const counts = `Deployment ${metadata.name} wants ${wanted} and has ${replicas} pods: ${updatedReplicas} up to date, ${availableReplicas} available.`;
  const refused = status.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  const cause = refused?.message ? sentence(refused.message) : troubleOf(pods);
  return cause ? `${counts} ${cause}` : counts;
}

/** What is wrong with the newest pod that has anything wrong. */
export function troubleOf(pods: Pod[]): string | undefined {
  const createdAt = ({ metadata }: Pod): string => `${metadata.creationTimestamp} ${metadata.name}`;
  return pods
    .filter((pod) => !isTerminating(pod))
    .sort((a, b) => createdAt(b).localeCompare(createdAt(a)))
    .map(troubleOfPod)
    .find(Boolean);
}

function troubleOfPod({ metadata, status = {} }: Pod): string | undefined {
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const trouble =
    (unscheduled && `cannot be scheduled: ${unscheduled.message}`) ??
    (status.reason && `was stopped (${status.reason}): ${status.message}`) ??
    status.containerStatuses?.map(troubleOfContainer).find(Boolean);
  return trouble && sentence(`Pod ${metadata.name} ${trouble}`);
}

/** The kubelet goes back and forth between an error and its back-off. Both get the same words, which saves writes. */
function troubleOfContainer({ image, ready, state, lastState }: V1ContainerStatus): string | undefined {
  const { reason, message = '' } = state?.waiting ?? {};
  if (reason && CANNOT_PULL.includes(reason)) {
    return `cannot pull image ${image}: ${message.replace(/^Back-off pulling image "[^"]*": ErrImagePull: /, '')}`;
  }
  if (reason && !STARTING.includes(reason)) return `cannot start (${reason}): ${message}`;

  const exit = state?.terminated ?? lastState?.terminated;
  if (ready || !exit || exit.exitCode === 0) return undefined;
  return `exited with code ${exit.exitCode} (${exit.reason})${exit.message ? `: ${exit.message}` : ''}`;
}

function timeOf({ lastTransitionTime }: V1JobCondition, { metadata }: Job): number {
  return new Date(lastTransitionTime ?? metadata.creationTimestamp ?? 0).getTime();
}

/** One line with a full stop. A container's last words can be 4 kB of stack trace. */
function sentence(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > MAX_DETAIL_LENGTH ? `${line.slice(0, MAX_DETAIL_LENGTH)}...` : line.replace(/\.?$/, '.');
}
