import type { KubeClient } from '../kube/client.ts';
import { isNotFound } from '../kube/errors.ts';
import { INDEXED_KINDS, index } from '../landscape/indexing.ts';
import { Landscape } from '../landscape/landscape.ts';

/** The landscape as it is now, from lists alone. It needs read rights, and no running Berth. */
export async function readLandscape(client: KubeClient): Promise<Landscape> {
  const landscape = new Landscape();
  landscape.now = Date.now();
  const lists = await Promise.all(INDEXED_KINDS.map((kind) => client.list(kind))).catch(explainMissingKinds);
  for (const { items } of lists) for (const object of items) index(landscape, object);
  return landscape;
}

export function explainMissingKinds(error: unknown): never {
  if (!isNotFound(error)) throw error;
  throw new Error(
    'Berth\'s kinds are not installed in this cluster. Run "berth init", or check --kubeconfig and --context.',
  );
}
