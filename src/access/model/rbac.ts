import type { AccessRequest } from '../../api/access-request.ts';
import { BERTH_PREFIX } from '../../api/keys.ts';
import {
  headOf,
  type Kind,
  type KubeObject,
  keyOf,
  type Metadata,
  type NamespacedName,
  nameOf,
} from '../../api/meta.ts';
import { ClusterRoleBindings, ClusterRoles, RBAC_GROUP, RoleBindings, Roles, ServiceAccounts } from '../../api/rbac.ts';
import { type Permission, type PolicyRule, prefixesOf, type RoleRef, type Subject } from '../../api/rights.ts';
import { cut, h8, uuid } from '../../landscape/names.ts';

/** Holds the service accounts behind tokens, in each cluster that grants one. */
export const ACCOUNTS_NAMESPACE = 'berth-access';

/** Marks what was made for an AccessRequest. As a label it holds a hash of the request's key, as an annotation the key. */
export const MADE_FOR = `${BERTH_PREFIX}access-request`;

/** An annotation beside it: the key of the Cluster through which Berth made the object. */
export const MADE_IN = `${BERTH_PREFIX}cluster`;

/** A service account, a role or a binding. */
export interface RbacObject extends KubeObject {
  rules?: PolicyRule[];
  roleRef?: { apiGroup: string; kind: string; name: string };
  subjects?: Subject[];
}

/** What a cluster must hold for one AccessRequest. */
export interface Rbac {
  /** Created if missing, and never deleted: others may have come to use them. */
  namespaces: string[];
  /** Spelt as the API server stores them, so that equal means unchanged. */
  objects: RbacObject[];
}

export function markOf({ metadata }: Pick<AccessRequest, 'metadata'>): string {
  return uuid(keyOf(metadata));
}

export function marksOf(access: AccessRequest): Pick<Metadata, 'labels' | 'annotations'> {
  const { clusterRef } = access.spec;
  const annotations = { [MADE_FOR]: keyOf(access.metadata), ...(clusterRef && { [MADE_IN]: keyOf(clusterRef) }) };
  return { labels: { [MADE_FOR]: markOf(access) }, annotations };
}

/** Named by uid, so that a new request of an old name does not bring the old one's tokens back to life. */
export function accountOf({ metadata: { name, uid = '' } }: AccessRequest): NamespacedName {
  return { namespace: ACCOUNTS_NAMESPACE, name: `${cut(name, 50)}-${h8(uid)}` };
}

/** Tells a request's objects from those of an earlier one of its name. A role gives nothing without its binding. */
export function isMadeFor({ kind, metadata: { name } }: KubeObject, access: AccessRequest): boolean {
  const account = accountOf(access).name;
  if (kind === ServiceAccounts.kind) return name === account;
  return kind === Roles.kind || kind === ClusterRoles.kind || name.startsWith(`berth:access:${account}:`);
}

export function rbacFor(access: AccessRequest): Rbac {
  const { token, oidc } = access.spec;
  const account = accountOf(access);
  const permissions = token?.permissions ?? oidc?.roles ?? [];
  const head = (kind: Kind, name: string, namespace?: string): KubeObject =>
    headOf(kind, { name, ...(namespace && { namespace }), ...marksOf(access) });
  const refTo = ({ name, namespace }: Permission, index: number): RoleRef => ({
    kind: namespace ? 'Role' : 'ClusterRole',
    name: name || `berth:access:${account.name}:${index}`,
    namespace,
  });

  const objects = new Map<string, RbacObject>();
  permissions.forEach((permission, index) => {
    const { kind, name, namespace } = refTo(permission, index);
    const role = head(kind === 'Role' ? Roles : ClusterRoles, name, namespace);
    const rules = [...(objects.get(nameOf(role))?.rules ?? []), ...permission.rules.map(withoutEmptyLists)];
    objects.set(nameOf(role), { ...role, rules });
  });

  const bindings = oidc
    ? oidc.roleBindings.map(({ subjects, roleRefs }) => ({
        subjects: subjects.map((subject) => prefixed(subject, prefixesOf(oidc))),
        roleRefs,
      }))
    : [
        {
          subjects: [{ kind: 'ServiceAccount', ...account }],
          roleRefs: [...permissions.map(refTo), ...(token?.roleRefs ?? [])],
        },
      ];
  bindings.forEach(({ subjects, roleRefs }, index) => {
    for (const { kind, name, namespace } of roleRefs) {
      // A binding's role cannot change, so the role is part of its name.
      const bindingName = `berth:access:${account.name}:${index}:${h8(kind, name)}`;
      const binding = head(namespace ? RoleBindings : ClusterRoleBindings, bindingName, namespace);
      objects.set(nameOf(binding), { ...binding, roleRef: { apiGroup: RBAC_GROUP, kind, name }, subjects });
    }
  });

  const needed = permissions.flatMap((given) => (given.disableAutomaticNamespaceCreation ? [] : given.namespace || []));
  return {
    namespaces: [...new Set([...(token ? [ACCOUNTS_NAMESPACE] : []), ...needed])],
    objects: [...(token ? [head(ServiceAccounts, account.name, account.namespace)] : []), ...objects.values()],
  };
}

function prefixed({ kind, name, namespace }: Subject, prefixes: { User: string; Group: string }): Subject {
  if (kind === 'User' || kind === 'Group') return { kind, apiGroup: RBAC_GROUP, name: prefixes[kind] + name };
  return { kind, name, ...(namespace && { namespace }) };
}

function withoutEmptyLists({ verbs, ...lists }: PolicyRule): PolicyRule {
  return { verbs, ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list?.length)) };
}
