import type { AccessRequest } from '../api/access-request.ts';
import { type Secret, secretText } from '../api/core.ts';
import { keyOf } from '../api/meta.ts';
import type { Connection } from '../kube/connection.ts';
import { parseInlineKubeconfig } from '../kube/inline-kubeconfig.ts';
import type { State } from './state.ts';

/** The Secret that a provider wrote for an AccessRequest. Undefined until it has. */
export async function secretOf(
  { metadata, status }: AccessRequest,
  { secrets }: Pick<State, 'secrets'>,
): Promise<Secret | undefined> {
  if (status?.phase !== 'Granted' || !status.secretRef) return undefined;
  return secrets.get({ namespace: metadata.namespace, name: status.secretRef.name });
}

export function connectionIn(secret: Secret): Connection {
  const source = `Secret ${keyOf(secret.metadata)}`;
  const kubeconfig = secretText(secret, 'kubeconfig');
  if (kubeconfig === undefined) throw new Error(`${source} has no key "kubeconfig"`);
  return parseInlineKubeconfig(kubeconfig, source);
}
