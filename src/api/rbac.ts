import type {
  V1ClusterRole,
  V1ClusterRoleBinding,
  V1Role,
  V1RoleBinding,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import { clusterKind, type Kind, namespacedKind, type Wire } from './meta.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
const apiVersion = `${RBAC_GROUP}/v1`;

export type ServiceAccount = Wire<V1ServiceAccount>;
export const ServiceAccounts = namespacedKind<ServiceAccount>('v1', 'ServiceAccount', 'serviceaccounts');

export type Role = Wire<V1Role>;
export const Roles = namespacedKind<Role>(apiVersion, 'Role', 'roles');

export type RoleBinding = Wire<V1RoleBinding>;
export const RoleBindings = namespacedKind<RoleBinding>(apiVersion, 'RoleBinding', 'rolebindings');

export type ClusterRole = Wire<V1ClusterRole>;
export const ClusterRoles = clusterKind<ClusterRole>(apiVersion, 'ClusterRole', 'clusterroles');

export type ClusterRoleBinding = Wire<V1ClusterRoleBinding>;
export const ClusterRoleBindings = clusterKind<ClusterRoleBinding>(
  apiVersion,
  'ClusterRoleBinding',
  'clusterrolebindings',
);

/** An account, and what gives it rights. */
export const RBAC_KINDS: readonly Kind[] = [ServiceAccounts, ClusterRoles, Roles, ClusterRoleBindings, RoleBindings];
