import { builtInKind, type KubeObject } from '../../api/meta.ts';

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

/** Each set after those it depends on, as far as cycles allow. */
export function inDependencyOrder<T extends { name: string; dependsOn?: string[] }>(sets: readonly T[]): T[] {
  const unvisited = new Map(sets.map((set) => [set.name, set]));
  const ordered: T[] = [];
  const visit = (name: string): void => {
    const set = unvisited.get(name);
    if (!set) return;
    unvisited.delete(name);
    set.dependsOn?.forEach(visit);
    ordered.push(set);
  };
  for (const { name } of sets) visit(name);
  return ordered;
}

/** A way from `name` back to itself, with `name` at both ends. */
export function cycleThrough(name: string, dependenciesOf: (name: string) => readonly string[]): string[] | undefined {
  const seen = new Set<string>();
  const search = (from: string): string[] | undefined => {
    for (const next of dependenciesOf(from)) {
      if (next === name) return [from, name];
      if (seen.has(next)) continue;
      seen.add(next);
      const rest = search(next);
      if (rest) return [from, ...rest];
    }
    return undefined;
  };
  return search(name);
}
