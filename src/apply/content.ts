import { isDeepStrictEqual } from 'node:util';
import { isA, type KubeObject } from '../api/meta.ts';
import { ClusterRoles } from '../api/rbac.ts';
import { type Deployment, Deployments, Jobs, Services } from '../api/workloads.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** `live` as Berth would have it. Labels, annotations and owners that others added stay. */
export function merged<T extends KubeObject>(live: T, wanted: T): T {
  const { labels, annotations, ownerReferences: owners } = wanted.metadata;
  const others = (live.metadata.ownerReferences ?? []).filter(
    ({ controller, kind, name }) => !controller && !owners?.some((owner) => owner.kind === kind && owner.name === name),
  );
  const metadata = {
    ...live.metadata,
    ...(labels && { labels: { ...live.metadata.labels, ...labels } }),
    ...(annotations && { annotations: { ...live.metadata.annotations, ...annotations } }),
    ...(owners && { ownerReferences: [...owners, ...others] }),
  };
  return { ...live, ...bodyOf(live, wanted), metadata };
}

/** A binding's role cannot be changed. */
export function needsRecreating(live: KubeObject, wanted: KubeObject): boolean {
  return 'roleRef' in live && 'roleRef' in wanted && !isDeepStrictEqual(live.roleRef, wanted.roleRef);
}

/** The part of an object that a manifest can set, as the API server would store it: without empty fields. */
export function contentOf({ apiVersion, kind: _kind, metadata, ...body }: KubeObject): object {
  const { labels, annotations, finalizers, ownerReferences } = metadata;
  const head = { apiVersion, labels, annotations, finalizers, ownerReferences };
  const fields = Object.entries({ ...head, ...body, status: undefined });
  const given = fields.filter(([, value]) => value != null && !(Array.isArray(value) && value.length === 0));
  return JSON.parse(JSON.stringify(Object.fromEntries(given)));
}

function bodyOf(live: KubeObject, wanted: KubeObject): object {
  // A Job's template cannot be changed, and a Service keeps the address that it was given.
  if (isA(Jobs, wanted)) return {};
  if (isA(Services, live) && isA(Services, wanted)) return { spec: { ...live.spec, ...wanted.spec } };
  if (isA(Deployments, live) && isA(Deployments, wanted)) return keepingRestart(live, wanted);
  // One that somebody added would overwrite the rules.
  return isA(ClusterRoles, wanted) ? { aggregationRule: undefined, ...wanted } : wanted;
}

/** `kubectl rollout restart` is no drift. Undoing it would bring the old pods back. */
function keepingRestart(live: Deployment, wanted: Deployment): Deployment {
  const restartedAt = live.spec?.template.metadata?.annotations?.[RESTARTED_AT];
  const kept = structuredClone(wanted);
  const pod = kept.spec?.template.metadata;
  if (pod && restartedAt) pod.annotations = { ...pod.annotations, [RESTARTED_AT]: restartedAt };
  return kept;
}
