import { isDeepStrictEqual } from 'node:util';
import { type ConfigMap, ConfigMaps, CustomResourceDefinitions } from '../api/core.ts';
import { BERTH_PREFIX } from '../api/keys.ts';
import { groupOf, headOf, isTerminating } from '../api/meta.ts';
import { type ResourceSet, ResourceSets } from '../api/resource-set.ts';
import { type Manager, managersOf, owns } from '../apply/managed-fields.ts';
import { readShipped } from '../documents/shipped.ts';
import type { KubeClient } from '../kube/client.ts';
import { isConflict } from '../kube/errors.ts';
import { collectionPath, objectPath } from '../kube/paths.ts';
import { listed } from '../landscape/phrases.ts';
import { type Edit, withEdits } from './edits.ts';
import { isolationSet } from './isolation-set.ts';
import { type Content, contentOf, recordedIn, SHIPPED_RECORD, withContent } from './shipped-record.ts';

const FOLDERS = ['manifests/sets', 'manifests/hosted'];
/** On the record: the uid of the CRD. The sets that went with an earlier CRD were not chosen for deletion. */
const FOR_CRD = `${BERTH_PREFIX}crd-uid`;
const query = { fieldManager: 'berth-init' };

export interface Upgrade {
  namespace: string;
  /** The sets to put back as they are shipped. */
  reset?: string[];
  report: (line: string) => void;
}

/** With their defaults, so that those do not look like edits. */
export async function shippedSets(namespace: string): Promise<ResourceSet[]> {
  const files = await Promise.all(FOLDERS.map((folder) => readShipped<ResourceSet>(folder, namespace)));
  const sets = [...files.flat(), ...(await isolationSet(namespace))];
  return sets.map((set) => ({ ...set, spec: ResourceSets.spec.parse(set.spec) as ResourceSet['spec'] }));
}

/** Upgrades all but what an administrator has changed or deleted. `berth` writes as Berth's account, and may repeat. */
export async function upgradeSets(
  sets: ResourceSet[],
  admin: KubeClient,
  asBerth: (write: (berth: KubeClient) => Promise<void>) => Promise<void>,
  { namespace, reset = [], report }: Upgrade,
): Promise<void> {
  const ref = { namespace, name: SHIPPED_RECORD };
  const found = await admin.get(ConfigMaps, ref);
  const kept = new Map<string, string | undefined>();
  const crd = await admin.get(CustomResourceDefinitions, { name: `${ResourceSets.plural}.${groupOf(ResourceSets)}` });
  const annotations = { [FOR_CRD]: crd?.metadata.uid ?? '' };
  const record = found?.metadata.annotations?.[FOR_CRD] === annotations[FOR_CRD] ? found : undefined;
  await asBerth(async (berth) => {
    for (const set of sets) {
      const { name } = set.metadata;
      kept.set(name, await upgrade(set, berth, record, reset.includes(name)));
    }
  });
  const entries = sets.map((set) => [set.metadata.name, JSON.stringify(contentOf(set))]);
  // The entries of sets that only a newer Berth ships outlast a rollback.
  const data = { ...found?.data, ...Object.fromEntries(entries) };
  await admin.apply(ConfigMaps, { ...headOf(ConfigMaps, { ...ref, annotations }), data });

  report(`Applied ${sets.length} ResourceSets.`);
  for (const [name, what] of kept) if (what) report(`${what} For the shipped one, run init with --reset-set ${name}.`);
}

/** Says what it has kept, if anything. */
async function upgrade(
  shipped: ResourceSet,
  berth: KubeClient,
  record: ConfigMap | undefined,
  reset: boolean,
): Promise<string | undefined> {
  const { name } = shipped.metadata;
  const recorded = recordedIn(record, name);
  const stored = await berth.get(ResourceSets, { name });
  if (stored ? isTerminating(stored) : recorded && !reset) return `Kept ResourceSet ${name} deleted.`;
  if (!stored) return void (await berth.request('POST', collectionPath(ResourceSets), { body: shipped, query }));

  const [edited, next] = [contentOf(stored), contentOf(shipped)];
  const base = baseOf(stored, recorded, next);
  const { value, edits } = withEdits(reset ? { ...base, spec: edited.spec } : base, edited, next);
  const owners = managersOf(stored);
  if (!isDeepStrictEqual(value, edited) || owners.some(isFirstRelease)) {
    const managedFields = owners.map((owner) =>
      isFirstRelease(owner) ? { ...owner, manager: query.fieldManager, operation: 'Update' } : owner,
    );
    const body = withContent({ ...stored, metadata: { ...stored.metadata, ...{ managedFields } } }, value);
    try {
      await berth.request('PUT', objectPath(ResourceSets, { name }), { body, query });
    } catch (error) {
      if (isConflict(error)) return upgrade(shipped, berth, record, reset);
      throw error;
    }
  }
  return describe(name, edits);
}

/** Berth 0.1 kept no record, and applied its sets. What it alone still owns is as it shipped it. */
function baseOf(stored: ResourceSet, recorded: Content | undefined, next: Content): Content {
  const owners = managersOf(stored);
  if (!owners.some(isFirstRelease)) return recorded ?? next;
  const base = recorded ?? { ...next, labels: {}, annotations: {} };
  const spec = Object.entries(stored.spec).map(([field, value]) => {
    const own = owners.filter((owner) => owns(owner, ['spec', field]));
    const isEdited = own.some((owner) => !isFirstRelease(owner) && owner.manager !== query.fieldManager);
    return [field, isEdited ? base.spec[field] : value];
  });
  return { ...base, spec: Object.fromEntries(spec) };
}

function isFirstRelease({ manager, operation }: Manager): boolean {
  return manager === 'berth' && operation === 'Apply';
}

/** Labels and annotations that others added are kept too, but are not worth a line. */
function describe(name: string, edits: Edit[]): string | undefined {
  const inSpec = edits.filter(({ path }) => path.startsWith('spec'));
  if (inSpec.length === 0) return undefined;
  const places = inSpec.map(({ path, overrides }) => (overrides ? `${path} (where Berth's own value changed)` : path));
  return `Kept the edits to ResourceSet ${name}: ${listed(places, 10)}.`;
}
