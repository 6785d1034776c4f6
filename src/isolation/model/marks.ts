import { ISOLATION_TAINT, NodeLabel } from '../../api/isolation.ts';
import type { Node } from '../../api/nodes.ts';
import { type IsolatedOwner, isIsolated, type Owner, type Tenant } from './tenants.ts';

/** What the extender has written on a node. */
export interface Mark {
  takenBy: IsolatedOwner | undefined;
  tainted: boolean;
}

/** Whom an administrator has set a node aside for. */
export type Dedication = Pick<Tenant, 'purpose' | 'request'>;

/** All that decides who may come onto a node. */
export interface Standing extends Mark {
  dedication: Dedication | undefined;
  /** Whose pods are there, or on their way. More than one means that the node is mixed. */
  owners: readonly Owner[];
}

export function standingOf(node: Node | undefined, owners: readonly Owner[]): Standing {
  const labels = node?.metadata.labels ?? {};
  const [purpose, request] = [labels[NodeLabel.dedicatedToPurpose], labels[NodeLabel.dedicatedToRequest]];
  return { ...markOf(node), dedication: purpose || request ? { purpose, request } : undefined, owners };
}

export function markOf(node: Node | undefined): Mark {
  const labels = node?.metadata.labels ?? {};
  const [purpose, request] = [labels[NodeLabel.takenByPurpose], labels[NodeLabel.takenByRequest]];
  const tainted = node?.spec?.taints?.some(isOurs) ?? false;
  if (request) return { takenBy: `request ${request}`, tainted };
  return { takenBy: purpose ? `purpose ${purpose}` : undefined, tainted };
}

export function isDedicatedTo({ purpose, request }: Dedication, tenant: Tenant): boolean {
  return (!purpose || purpose === tenant.purpose) && (!request || request === tenant.request);
}

/** The mark follows the pods. So it is right again after a crash, a change of mode, or an edit by hand. */
export function wantedMark({ takenBy, dedication, owners }: Standing, tenants: Iterable<Tenant>): Mark {
  const isolated = owners.filter(isIsolated);
  // A mixed node stays as it is: a taken one must not open up, and a shared one is not taken from its other users.
  const kept = isolated.length > 0 ? takenBy : undefined;
  const wanted = owners.length === 1 ? isolated[0] : kept;
  // Pods without isolation have no toleration, so a node that is dedicated to them gets no taint.
  const setAside =
    dedication !== undefined &&
    [...tenants].some((tenant) => isIsolated(tenant.owner) && isDedicatedTo(dedication, tenant));
  return { takenBy: wanted, tainted: wanted !== undefined || setAside };
}

export function isSameMark(a: Mark, b: Mark): boolean {
  return a.takenBy === b.takenBy && a.tainted === b.tainted;
}

/** A merge patch for this version of the node only: it replaces the list of taints, and two takers must not both win. */
export function markPatch(node: Node, { takenBy, tainted }: Mark): object {
  const [kind, name] = takenBy?.split(' ') ?? [];
  const others = node.spec?.taints?.filter((taint) => !isOurs(taint)) ?? [];
  return {
    metadata: {
      resourceVersion: node.metadata.resourceVersion,
      labels: {
        [NodeLabel.takenByPurpose]: kind === 'purpose' ? name : null,
        [NodeLabel.takenByRequest]: kind === 'request' ? name : null,
      },
    },
    spec: { taints: tainted ? [...others, ISOLATION_TAINT] : others },
  };
}

function isOurs({ key, effect }: { key: string; effect: string }): boolean {
  return key === ISOLATION_TAINT.key && effect === ISOLATION_TAINT.effect;
}
