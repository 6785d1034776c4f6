import type { KubeObject } from '../../api/meta.ts';
import { ApiError, hasStatus, messageOf } from '../../kube/errors.ts';
import { builtInKind } from '../../landscape/sets/order.ts';

const MAX_MESSAGE = 400;

/** The API server has no code for this, and each kind has its own words. */
const IMMUTABLE = /immutable|cannot change roleRef|may not (be )?change|updates to .* are forbidden/;

/** Everything that these hold is in their manifest, or is made again by their controller. */
const DISPOSABLE = new Set([
  ...['Deployment', 'DaemonSet', 'ReplicaSet', 'Job', 'Service', 'RoleBinding', 'ClusterRoleBinding'],
  ...['StorageClass', 'CSIDriver', 'PriorityClass', 'RuntimeClass', 'IngressClass', 'ResourceQuota'],
]);

type Keyed = KubeObject & { data?: object; binaryData?: object };

export function isImmutableChange(error: unknown): boolean {
  return hasStatus(error, 422) && IMMUTABLE.test(error.message);
}

/** Whether deleting `live` and creating `wanted` loses no data. */
export function isSafeToRecreate(live: Keyed, wanted: Keyed): boolean {
  const kind = builtInKind(live);
  if (kind !== 'ConfigMap' && kind !== 'Secret') return DISPOSABLE.has(kind);
  const keysOf = ({ data, binaryData }: Keyed): string[] => Object.keys({ ...data, ...binaryData });
  const kept = new Set(keysOf(wanted));
  return keysOf(live).every((key) => kept.has(key));
}

/** The API server and webhooks quote the values that they refuse, so for a confidential object only the field is told. */
export function explainRefusal(error: unknown, confidential: boolean): string {
  if (!(confidential && error instanceof ApiError)) {
    const message = messageOf(error);
    // Both ends, as a long message quotes a whole field between its name and the verdict.
    const half = MAX_MESSAGE / 2;
    return message.length > MAX_MESSAGE ? `${message.slice(0, half)} … ${message.slice(-half)}` : message;
  }
  const field = /^\S+ "[^"]*" is invalid: \[?([\w.[\]-]+): /.exec(error.message)?.[1];
  const verdict = `refused with ${error.status}${error.reason && ` ${error.reason}`}${field ? ` at ${field}` : ''}`;
  return `${verdict}; the cluster's words are withheld, as they may quote secret data`;
}
