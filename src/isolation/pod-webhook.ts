import { z } from 'zod';
import { ISOLATION_TOLERATION, SCHEDULER_NAME } from '../api/isolation.ts';
import { type Answer, allowed, patched, refusal, reviewOf } from '../kube/admission.ts';
import { type Route, route } from './calls.ts';
import { toleratesIsolation } from './model/pods.ts';

const text = z.string().optional();
const pod = z.object({
  spec: z.object({
    nodeName: text,
    schedulerName: text,
    tolerations: z.array(z.object({ key: text, operator: text, value: text, effect: text })).optional(),
  }),
});

const review = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  kind: z.literal('AdmissionReview'),
  request: z.object({ uid: z.string().min(1), operation: z.string(), object: pod }),
});

/** The registration sends only the pods of isolated tenants, so this needs no cache and cannot be stale. */
export const POD_ROUTES: Record<string, Route> = {
  '/mutate': route(review, ({ request: { uid, operation, object } }) =>
    // These fields cannot change later. A patch on update would make an older pod impossible to edit or to finalize.
    reviewOf(uid, operation === 'CREATE' ? steer(object) : allowed()),
  ),
};

function steer({ spec }: z.output<typeof pod>): Answer {
  const { nodeName, schedulerName = 'default-scheduler', tolerations = [] } = spec;
  if (nodeName) {
    return refusal(403, 'Forbidden', [
      'node-isolation: a pod in this namespace may not set spec.nodeName, which bypasses the scheduler that keeps tenants apart. Use a nodeSelector on kubernetes.io/hostname.',
    ]);
  }
  const wanted = {
    ...spec,
    schedulerName: SCHEDULER_NAME,
    tolerations: toleratesIsolation(tolerations) ? tolerations : [...tolerations, ISOLATION_TOLERATION],
  };
  const warnings = ['default-scheduler', SCHEDULER_NAME].includes(schedulerName)
    ? []
    : [
        `node-isolation: spec.schedulerName is changed from "${schedulerName}" to "${SCHEDULER_NAME}" in this namespace.`,
      ];
  return patched({ spec }, { spec: wanted }, warnings);
}
