import { type ConfigMap, ConfigMaps } from '../api/core.ts';
import { headOf } from '../api/definition.ts';
import { BERTH, DEFAULT_NAMESPACE } from '../api/install.ts';
import { type Kind, type KubeObject, keyOf, type NamespacedName } from '../api/meta.ts';
import { ClusterRoleBindings } from '../api/rbac.ts';
import { unlessAborted } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { OUTLINED_KINDS, outlineOf } from '../landscape/outline.ts';
import { WorkQueue } from '../runtime/queue.ts';
import type { Controller } from './state.ts';

// RBAC cannot hide a field. So auditors may not read sets and providers, and Berth publishes their outlines instead.

/** The ConfigMap in Berth's namespace. It has a key for each kind. */
const OUTLINES = 'berth-outlines';

const outlines = new WeakSet<KubeObject>();

/** Whether the object was read in outline, and so lacks fields that it really has. */
export function isOutline(object: KubeObject): boolean {
  return outlines.has(object);
}

export const publishOutlines: Controller = async ({ namespace, client, cache, configMaps, log }, leading) => {
  const ref = { namespace, name: OUTLINES };
  const queue = new WorkQueue({ name: 'outlines', log, workers: 1, reconcile });

  function textOf(kind: Kind): string {
    const objects = cache.of(kind).values();
    objects.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    return JSON.stringify(objects.map((object) => outlineOf(kind, object)));
  }

  async function reconcile(): Promise<undefined> {
    const stored = (await configMaps.get(ref))?.data;
    const data = Object.fromEntries(OUTLINED_KINDS.map((kind) => [kind.plural, textOf(kind)]));
    if (Object.entries(data).every(([key, text]) => stored?.[key] === text)) return;
    await client.apply(ConfigMaps, { ...headOf(ConfigMaps, ref), data });
  }

  const started = Promise.all([
    cache.filled(...OUTLINED_KINDS),
    configMaps.onChange(leading, (key) => key === keyOf(ref) && queue.add(OUTLINES)),
  ]);
  await unlessAborted(started, leading).catch((error: unknown) => {
    if (!leading.aborted) throw error;
  });
  for (const kind of OUTLINED_KINDS) cache.watch(kind, leading, () => queue.add(OUTLINES));
  queue.add(OUTLINES);
  await queue.run(leading);
};

/** The outlines, for a caller whose read of `kind` failed with `error`. Rethrows unless they can stand in. */
export async function findOutlines(client: KubeClient, kind: Kind, error: unknown): Promise<ConfigMap> {
  if (!hasStatus(error, 403) || !OUTLINED_KINDS.includes(kind)) throw error;
  const { ref, published } = await readPublished(client).catch((refusal: unknown) => {
    throw hasStatus(refusal, 403) ? error : refusal;
  });
  if (published) return published;
  throw new Error(
    `You may not list ${kind.plural}, and ConfigMap ${keyOf(ref)} with their outlines does not exist. "berth run" writes it when it starts.`,
  );
}

export function outlinesIn({ data }: ConfigMap, kind: Kind): KubeObject[] {
  const objects: KubeObject[] = JSON.parse(data?.[kind.plural] ?? '[]');
  for (const object of objects) outlines.add(object);
  return objects;
}

/** Berth's namespace is read from its binding, because a tenant can make a ConfigMap of any name. */
async function readPublished(client: KubeClient): Promise<{ ref: NamespacedName; published?: ConfigMap }> {
  const binding = await client.get(ClusterRoleBindings, { name: BERTH });
  const ref = { namespace: binding?.subjects?.[0]?.namespace ?? DEFAULT_NAMESPACE, name: OUTLINES };
  return { ref, published: await client.get(ConfigMaps, ref) };
}
