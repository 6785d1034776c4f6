import type { ResourceSet } from '../api/resource-set.ts';
import { readShipped } from '../documents/shipped.ts';

/** The set `node-isolation`, put together from the files that each hold a part of it. */
export async function isolationSet(namespace: string): Promise<ResourceSet[]> {
  const [sets, rights, admission, [configuration]] = await Promise.all([
    readShipped<ResourceSet>('manifests/isolation/set.yaml', namespace),
    readShipped('manifests/isolation/rbac.yaml', namespace),
    readShipped('webhooks/pods.yaml', namespace),
    readShipped('webhooks/scheduler.yaml', namespace),
  ]);
  const data = { 'config.json': JSON.stringify(configuration, null, 2) };
  return sets.map((set) => {
    const own = (set.spec.resources ?? []).map((object) =>
      object.kind === 'ConfigMap' ? { ...object, data } : object,
    );
    const resources = [...[...rights, ...admission].map((object) => ({ ...object })), ...own];
    return { ...set, spec: { ...set.spec, resources } };
  });
}
