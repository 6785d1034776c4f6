import type {
  V1ClusterRole,
  V1ClusterRoleBinding,
  V1Role,
  V1RoleBinding,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import type { Kind, Wire } from './meta.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
const apiVersion = `${RBAC_GROUP}/v1`;

export type ServiceAccount = Wire<V1ServiceAccount>;
export const ServiceAccounts: Kind<ServiceAccount> = {
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  plural: 'serviceaccounts',
  namespaced: true,
};

export type Role = Wire<V1Role>;
export const Roles: Kind<Role> = { apiVersion, kind: 'Role', plural: 'roles', namespaced: true };

export type RoleBinding = Wire<V1RoleBinding>;
export const RoleBindings: Kind<RoleBinding> = {
  apiVersion,
  kind: 'RoleBinding',
  plural: 'rolebindings',
  namespaced: true,
};

export type ClusterRole = Wire<V1ClusterRole>;
export const ClusterRoles: Kind<ClusterRole> = {
  apiVersion,
  kind: 'ClusterRole',
  plural: 'clusterroles',
  namespaced: false,
};

export type ClusterRoleBinding = Wire<V1ClusterRoleBinding>;
export const ClusterRoleBindings: Kind<ClusterRoleBinding> = {
  apiVersion,
  kind: 'ClusterRoleBinding',
  plural: 'clusterrolebindings',
  namespaced: false,
};

/** An account, and what gives it rights. */
export const RBAC_KINDS: readonly Kind[] = [ServiceAccounts, ClusterRoles, Roles, ClusterRoleBindings, RoleBindings];
