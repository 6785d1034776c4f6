import type { V1ContainerStatus } from '@kubernetes/client-node';
import { isTerminating } from '../api/meta.ts';
import type { Deployment, Pod } from '../api/workloads.ts';

const MAX_DETAIL_LENGTH = 512;
const MAX_LOG_LENGTH = 300;
const CANNOT_PULL = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName'];
const STARTING = ['ContainerCreating', 'PodInitializing', 'CrashLoopBackOff'];

/** Why a Deployment's pods are not even created, as by a quota or by Pod Security. */
export function refusalOfPods({ status }: Deployment): string | undefined {
  const refused = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  return refused?.message ? sentence(refused.message) : undefined;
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
    [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]
      .map(troubleOfContainer)
      .find(Boolean);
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
  return `exited with code ${exit.exitCode} (${exit.reason})${exit.message ? `: ${endOf(exit.message)}` : ''}`;
}

/** The message may be a whole log, which has the cause in its last lines. */
function endOf(log: string): string {
  return log.length > MAX_LOG_LENGTH ? `...${log.slice(-MAX_LOG_LENGTH).replace(/^.*\n(?=.)/, '')}` : log;
}

/** One line with a full stop. A container's last words can be 4 kB of stack trace. */
export function sentence(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > MAX_DETAIL_LENGTH ? `${line.slice(0, MAX_DETAIL_LENGTH)}...` : line.replace(/\.?$/, '.');
}
