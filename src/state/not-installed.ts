import { isNotFound } from '../kube/errors.ts';

export class NotInstalled extends Error {}

export function explainMissingKinds(error: unknown): never {
  if (!isNotFound(error)) throw error;
  throw new NotInstalled(
    'Berth\'s kinds are not installed in this cluster. Run "berth init", or check --kubeconfig and --context.',
  );
}
