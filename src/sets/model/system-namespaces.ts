import { TenantLabel } from '../../api/isolation.ts';
import { BERTH_PREFIX } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/meta.ts';
import type { ClusterRoleBinding, RoleBinding } from '../../api/rbac.ts';
import { SyncLabel } from '../../api/resource-sync.ts';

/** On a Namespace: `allowed` or `denied`. It is an owner's word, and overrides what Berth would decide. */
export const EDITORS_LABEL = `${BERTH_PREFIX}editors`;

const SYSTEM_NAME = /^(kube|berth|openmcp)-/;
/** The user name of one service account, or the group of all in a namespace. */
const ACCOUNT_NAME = /^system:serviceaccounts?:([^:]+)/;

type Binding = RoleBinding | ClusterRoleBinding;

/**
 * The namespaces of a user cluster in which `edit` would lead to more than `edit`, each with the reason. That role can
 * act as every service account of its namespace, so a namespace is as powerful as its accounts.
 */
export function systemNamespaces(namespaces: readonly KubeObject[], bindings: readonly Binding[]): Map<string, string> {
  const reasons = new Map<string, string>();
  const allowed = new Set<string>();
  const close = (name: string, reason: string | undefined): void => {
    if (reason && !allowed.has(name) && !reasons.has(name)) reasons.set(name, reason);
  };
  for (const namespace of namespaces) {
    const { name, labels } = namespace.metadata;
    if (labels?.[EDITORS_LABEL] === 'allowed') allowed.add(name);
    close(name, ownReason(namespace));
  }

  const byNamespace = new Map<string | undefined, Binding[]>();
  for (const binding of bindings) {
    const { namespace } = binding.metadata;
    byNamespace.set(namespace, [...(byNamespace.get(namespace) ?? []), binding]);
  }
  const closeSubjectsOf = (namespace: string | undefined): void => {
    for (const binding of byNamespace.get(namespace) ?? []) {
      const reason = `${binding.kind} ${keyOf(binding.metadata)} gives rights to a service account in it`;
      for (const home of accountNamespaces(binding)) close(home, reason);
    }
  };
  closeSubjectsOf(undefined);
  // A Map's iterator sees later additions, so rights that lead through several namespaces are followed.
  for (const name of reasons.keys()) closeSubjectsOf(name);
  return reasons;
}

function ownReason({ metadata: { name, labels = {} } }: KubeObject): string | undefined {
  // A mistyped value closes it too.
  if (EDITORS_LABEL in labels) return `it has the label ${EDITORS_LABEL}`;
  if (SYSTEM_NAME.test(name)) return 'it belongs to the system';
  if (labels['pod-security.kubernetes.io/enforce'] === 'privileged') return 'it is meant for privileged pods';
  // An addon's Namespace is applied before its bindings, and must not be open in between.
  if (SyncLabel.set in labels && !(TenantLabel.request in labels)) return 'it belongs to a ResourceSet';
  return undefined;
}

function accountNamespaces({ metadata, subjects = [] }: Binding): string[] {
  return subjects.flatMap(
    ({ kind, name, namespace }) =>
      (kind === 'ServiceAccount' ? (namespace ?? metadata.namespace) : ACCOUNT_NAME.exec(name)?.[1]) ?? [],
  );
}
