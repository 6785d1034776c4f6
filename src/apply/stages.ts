import { builtInKind, type KubeObject } from '../api/meta.ts';

type Head = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** What each stage needs is in the stages before it. Kinds that are not named come after the workloads. */
const STAGES = [
  ['Namespace', 'CustomResourceDefinition'],
  [
    ...['ServiceAccount', 'ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding', 'ConfigMap', 'Secret', 'Service'],
    ...['ResourceQuota', 'LimitRange', 'NetworkPolicy', 'PriorityClass', 'RuntimeClass', 'StorageClass'],
    'PersistentVolumeClaim',
  ],
  ['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet', 'Job', 'CronJob', 'Pod'],
  [],
  // These put a workload in the path of other calls.
  ['APIService', 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration', 'ValidatingAdmissionPolicyBinding'],
];
const OTHER_KINDS = 3;
const STAGE_OF = new Map(STAGES.flatMap((kinds, stage) => kinds.map((kind) => [kind, stage] as const)));

/** In the order of applying. Pruning takes the stages backwards. */
export function inStages<T>(items: readonly T[], headOf: (item: T) => Head): T[][] {
  const stages = STAGES.map((): T[] => []);
  for (const item of items) stages[STAGE_OF.get(builtInKind(headOf(item))) ?? OTHER_KINDS]?.push(item);
  return stages;
}
