import { describe, expect, test } from 'vitest';
import { failureOf, isCurrent, whyNotReady } from '../../../src/installs/model/progress.ts';
import { troubleOf } from '../../../src/landscape/pod-trouble.ts';

const pod = (status, metadata = {}) => ({ metadata: { name: 'p', ...metadata }, status });
const container = (status, metadata = {}) =>
  pod({ containerStatuses: [{ image: 'a:1', ready: false, ...status }] }, metadata);
const waiting = (reason, message = '') => ({ state: { waiting: { reason, message } } });
const exit = (exitCode, reason, message = '') => ({ terminated: { exitCode, reason, message } });

describe("a pod's trouble", () => {
  test.for([
    [pod(undefined), undefined],
    [container(waiting('ContainerCreating')), undefined],
    [container({ state: exit(0, 'Completed') }), undefined],
    [container({ ready: true, lastState: exit(1, 'Error') }), undefined],
    [container(waiting('ErrImagePull'), { deletionTimestamp: '2026-01-01T00:00:00Z' }), undefined],
    [container(waiting('ErrImagePull', 'not found')), 'Pod p cannot pull image a:1: not found.'],
    [
      container(waiting('ImagePullBackOff', 'Back-off pulling image "a:1": ErrImagePull: not found')),
      'Pod p cannot pull image a:1: not found.',
    ],
    [
      container(waiting('CreateContainerConfigError', 'no secret')),
      'Pod p cannot start (CreateContainerConfigError): no secret.',
    ],
    [container({ state: exit(137, 'OOMKilled') }), 'Pod p exited with code 137 (OOMKilled).'],
    [
      container({ ...waiting('CrashLoopBackOff', 'back-off 20s'), lastState: exit(137, 'OOMKilled') }),
      'Pod p exited with code 137 (OOMKilled).',
    ],
    [pod({ reason: 'Evicted', message: 'Low on memory. ' }), 'Pod p was stopped (Evicted): Low on memory.'],
    [
      pod({ conditions: [{ type: 'PodScheduled', status: 'False', message: 'no nodes' }] }),
      'Pod p cannot be scheduled: no nodes.',
    ],
  ])('%j is %s', ([given, words]) => {
    expect(troubleOf([given])).toBe(words);
  });

  test('is that of the newest pod, in one short line', () => {
    const old = container({ state: exit(1, 'Error') }, { name: 'z', creationTimestamp: '2026-01-01T00:00:00Z' });
    const young = container(
      { state: exit(2, 'Error', `${'a note\n'.repeat(500)}the cause\n`) },
      { creationTimestamp: '2026-01-01T00:00:01Z' },
    );
    expect(troubleOf([old, young])).toMatch(/^Pod p exited with code 2 \(Error\): \.\.\.(a note ){41}the cause\.$/);
  });
});

test.for([
  [undefined, 10],
  ['2', 20],
  ['6', 320],
  ['7', 600],
  ['99999', 600],
  ['-1', 10],
  ['many', 10],
])('after attempt %s, the next waits %i s', ([attempt, seconds]) => {
  const failed = {
    type: 'Failed',
    status: 'True',
    reason: 'DeadlineExceeded',
    message: 'Too long',
    lastTransitionTime: '1970-01-01T00:00:00Z',
  };
  const job = {
    metadata: { annotations: { 'landscape.openmcp.cloud/attempt': attempt } },
    status: { conditions: [failed] },
  };
  expect(failureOf(job, [])).toEqual({ why: 'DeadlineExceeded: Too long.', retryAt: new Date(seconds * 1000) });
});

test.for([
  ['3', 'ours', true],
  ['2', 'ours', false],
  [undefined, 'ours', false],
  ['3', 'a-former-provider', false],
])('a Job of generation %s and owner %s is current: %s', ([generation, uid, current]) => {
  const metadata = {
    annotations: { 'openmcp.cloud/provider-generation': generation },
    ownerReferences: [{ uid, controller: true }],
  };
  expect(isCurrent({ metadata }, { metadata: { uid: 'ours', generation: 3 } })).toBe(current);
});

test.for([
  [{}, undefined],
  [{ observedGeneration: 1 }, 'Deployment d is being rolled out.'],
  [{ replicas: 3 }, 'Deployment d wants 2 and has 3 pods: 2 up to date, 2 available.'],
  [{ updatedReplicas: 1 }, 'Deployment d wants 2 and has 2 pods: 1 up to date, 2 available.'],
  [
    { availableReplicas: 0, conditions: [{ type: 'ReplicaFailure', status: 'True', message: 'Over quota' }] },
    'Deployment d wants 2 and has 2 pods: 2 up to date, 0 available. Over quota.',
  ],
])('a Deployment with %j is not ready because %s', ([differing, why]) => {
  const status = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...differing };
  const head = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'd', generation: 2 } };
  expect(whyNotReady({ ...head, spec: { replicas: 2 }, status }, [])).toBe(why);
});
