import { type Cluster, type ClusterSpec, Clusters } from '../../api/cluster.ts';
import { Annotation, Label } from '../../api/keys.ts';
import { headOf, keyOf, type NamespacedName } from '../../api/meta.ts';
import type { ClusterTemplate, Purpose } from '../../api/purpose.ts';
import { compareVersions, someVersionIn, versionSatisfies } from '../../api/version.ts';
import type { Catalog } from '../../landscape/catalog.ts';
import { type ClusterInfo, clusterInfo } from '../../landscape/cluster-info.ts';
import { isLost } from '../../landscape/lost-clusters.ts';
import { completeCluster } from '../../landscape/mutation/complete.ts';
import { cut, generatedName, h8 } from '../../landscape/names.ts';
import type { RequestInfo } from '../../landscape/request-info.ts';
import type { View } from '../../landscape/view.ts';

const MAX_NAME = 253;

/** A new cluster for a request, under a name that is free. `entropy` serves requests that ask for a random name. */
export function planCluster(
  request: RequestInfo,
  purpose: Purpose,
  view: View,
  entropy: string,
): ClusterInfo | undefined {
  const { template } = purpose.spec;
  if (!template) return undefined;
  const namespace = template.metadata?.namespace ?? request.namespace;
  const prefix =
    template.metadata?.generateName ??
    `${template.metadata?.name && isSingleton(purpose) ? template.metadata.name : request.purpose}-`;

  let name = firstName(request, purpose, prefix, entropy);
  for (let salt = 1; isTaken(keyOf({ namespace, name }), request, view); salt++) {
    name = cut(prefix + h8(request.key, String(salt)), MAX_NAME);
  }
  return clusterFrom(template, request, { namespace, name }, view.landscape);
}

/** The template, adjusted to the request. */
export function clusterFrom(
  template: ClusterTemplate,
  request: RequestInfo,
  ref: NamespacedName,
  catalog: Catalog,
): ClusterInfo {
  const exclusive = template.spec.tenancy === 'Exclusive';
  const spec = withClass(template.spec, request.requirements.class, catalog);
  const version = versionFor(spec, request.requirements.kubernetesVersion, catalog);
  const cluster: Cluster = {
    ...headOf(Clusters, {
      ...ref,
      labels: { [Label.deleteWithoutRequests]: 'true', ...template.metadata?.labels },
      annotations: { ...template.metadata?.annotations, ...(exclusive && { [Annotation.reservedFor]: request.key }) },
    }),
    spec: {
      ...spec,
      purposes: [...(spec.purposes ?? []), request.purpose],
      ...(version && { kubernetes: { version } }),
      ...(exclusive && !spec.capacity && request.resources.size > 0 && { capacity: request.requirements.resources }),
    },
  };
  return clusterInfo(completeCluster(cluster, catalog), true);
}

/** Nothing limits it, so there is expected to be only one. */
export function isSingleton({ spec: { template, tenancyCount } }: Purpose): boolean {
  const limited = tenancyCount > 0 || (template?.spec.capacity && !template.metadata?.name);
  return template?.spec.tenancy !== 'Exclusive' && !limited;
}

/** openMCP's name. Some providers derive their own names from it. */
function firstName(request: RequestInfo, purpose: Purpose, prefix: string, entropy: string): string {
  const metadata = purpose.spec.template?.metadata;
  if (isSingleton(purpose) && !metadata?.generateName) return metadata?.name ?? request.purpose;
  if (request.object.metadata.labels?.[Label.randomizeClusterName] === 'true') return generatedName(prefix, entropy);
  return cut(prefix + h8(request.key), MAX_NAME);
}

/** A name that a waiting pin refers to is taken too: its Cluster may be on its way back from a backup. */
function isTaken(key: string, request: RequestInfo, view: View): boolean {
  const named = view.landscape.requestsNaming(key).some((other) => other.key !== request.key && !other.terminating);
  return (
    view.cluster(key) !== undefined || named || view.landscape.arrivingClusters.has(key) || isLost(key, view.landscape)
  );
}

/** A template's profile and provider settings mean nothing to another class. */
function withClass(spec: ClusterSpec, wanted: string | undefined, catalog: Catalog): ClusterSpec {
  const own = catalog.classOf(spec);
  if (!wanted || wanted === own) return spec;
  if (!own) return { ...spec, class: wanted };
  const { profile: _profile, clusterConfigs: _configs, ...portable } = spec;
  return { ...portable, class: wanted };
}

/** Where no offered version will do, this is the newest on offer, which the version filter then names in its refusal. */
function versionFor(spec: ClusterSpec, range: string | undefined, catalog: Catalog): string | undefined {
  const own = spec.kubernetes?.version;
  if (!range || versionSatisfies(own, range)) return own;
  const offered = (catalog.profiles.get(catalog.profileOf(spec) ?? '')?.spec.supportedVersions ?? []).toSorted(
    (a, b) => Number(a.deprecated ?? false) - Number(b.deprecated ?? false) || compareVersions(b.version, a.version),
  );
  const best = offered.find(({ version }) => versionSatisfies(version, range)) ?? offered[0];
  return best?.version ?? someVersionIn(range);
}
