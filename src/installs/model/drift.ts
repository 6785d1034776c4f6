import { isDeepStrictEqual } from 'node:util';
import { isA, type KubeObject } from '../../api/meta.ts';
import { type Deployment, Deployments, Jobs, Services } from '../../api/workloads.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** `current` as Berth would have it. Labels, annotations and owners that others added stay. */
export function repaired<T extends KubeObject>(current: T, wanted: T): T {
  const { labels, annotations, ownerReferences: owners } = wanted.metadata;
  const metadata = {
    ...current.metadata,
    labels: { ...current.metadata.labels, ...labels },
    ...(annotations && { annotations: { ...current.metadata.annotations, ...annotations } }),
    ...(owners && {
      ownerReferences: [...owners, ...(current.metadata.ownerReferences ?? []).filter(({ controller }) => !controller)],
    }),
  };
  return { ...current, ...bodyOf(current, wanted), metadata };
}

/** A binding's role cannot be changed. */
export function needsRecreating(current: KubeObject, wanted: KubeObject): boolean {
  return 'roleRef' in current && 'roleRef' in wanted && !isDeepStrictEqual(current.roleRef, wanted.roleRef);
}

/** The part of an object that `repaired` can change. */
export function contentOf({ metadata, ...body }: KubeObject): object {
  const { labels, annotations, ownerReferences } = metadata;
  return { ...body, status: undefined, labels, annotations, ownerReferences };
}

function bodyOf(current: KubeObject, wanted: KubeObject): object {
  // A Job's template cannot be changed, and a Service keeps the address that it was given.
  if (isA(Jobs, wanted)) return {};
  if (isA(Services, current) && isA(Services, wanted)) return { spec: { ...current.spec, ...wanted.spec } };
  if (isA(Deployments, current) && isA(Deployments, wanted)) return keepingRestart(current, wanted);
  return wanted;
}

/** `kubectl rollout restart` is no drift. Undoing it would bring the old pods back. */
function keepingRestart(current: Deployment, wanted: Deployment): Deployment {
  const restartedAt = current.spec?.template.metadata?.annotations?.[RESTARTED_AT];
  const kept = structuredClone(wanted);
  const pod = kept.spec?.template.metadata;
  if (pod && restartedAt) pod.annotations = { ...pod.annotations, [RESTARTED_AT]: restartedAt };
  return kept;
}
