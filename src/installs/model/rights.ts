import { headOf, type KubeObject } from '../../api/meta.ts';
import type { BoundRole } from '../../api/provider-deployment.ts';
import { ClusterRoleBindings, RBAC_GROUP, RoleBindings, Roles, ServiceAccounts } from '../../api/rbac.ts';
import type { Component } from './identity.ts';
import type { Installation } from './workloads.ts';

const CLUSTER_ADMIN: BoundRole = { kind: 'ClusterRole', name: 'cluster-admin' };

/** A component's service account, and what gives it its rights. */
export function rightsOf({ id, provider, namespace }: Installation, component: Component): KubeObject[] {
  const account = { name: id.workload(component), namespace, labels: id.labels(component) };

  function bind(role: BoundRole, name: string): KubeObject {
    const scope = role.namespace ?? (role.kind === 'Role' ? namespace : undefined);
    const binding = {
      ...headOf(scope ? RoleBindings : ClusterRoleBindings, { name, namespace: scope, labels: account.labels }),
      roleRef: { apiGroup: RBAC_GROUP, kind: role.kind, name: role.name },
      subjects: [{ kind: 'ServiceAccount', name: account.name, namespace }],
    };
    return binding;
  }

  const chosen = provider.spec.roles?.[component === 'init-job' ? 'init' : 'run'];
  const prefix = id.binding(component);
  const rights = [
    headOf(ServiceAccounts, account),
    ...(chosen?.map((role) => bind(role, `${prefix}:${role.kind.toLowerCase()}:${role.name}`)) ?? [
      bind(CLUSTER_ADMIN, prefix),
    ]),
  ];
  // This Role reaches Berth's own Secrets, so a provider that was given narrower roles does not get it on top.
  if (component === 'controller' || chosen) return rights;

  const verbs = ['create', 'update', 'patch', 'delete'];
  const rules = ['secrets', 'configmaps'].map((resource) => ({ apiGroups: [''], resources: [resource], verbs }));
  const role = { ...headOf(Roles, account), rules };
  return [...rights, role, bind({ kind: 'Role', name: account.name }, account.name)];
}
