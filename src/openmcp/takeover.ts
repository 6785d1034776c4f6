import { Clusters } from '../api/cluster.ts';
import { isTerminating, type KubeObject } from '../api/meta.ts';
import { Purposes } from '../api/purpose.ts';
import { type PlatformService, PlatformServices } from '../api/service-provider.ts';
import { Deployments } from '../api/workloads.ts';
import type { KubeClient } from '../kube/client.ts';
import { listed } from '../landscape/phrases.ts';
import type { Context } from '../runtime/context.ts';
import { controller } from '../runtime/controller.ts';

/** The Go operator's own ControlPlane controller. Its `--provider-name` changes the name, but not the label. */
function servesControlPlanes({ metadata: { name, labels } }: KubeObject): boolean {
  return name === 'managedcontrolplane' || labels?.['platformservice.openmcp.cloud/purpose'] === 'ManagedControlPlane';
}

/** Stops the Go operator's ControlPlane controller before Berth's starts. Its requests stay: they hold the onboarding cluster. */
export async function retireControlPlaneService(
  admin: KubeClient,
  namespace: string,
  report: (line: string) => void,
): Promise<void> {
  for (const service of (await admin.list(PlatformServices)).items.filter(servesControlPlanes)) {
    const { name, uid } = service.metadata;
    await admin.delete(PlatformServices, service.metadata, { uid });
    // Uninstalling removes the rest, but that needs a running operator.
    await admin.delete(Deployments, { namespace, name: `ps-${name}` });
    report(`Retired PlatformService ${name}: Berth serves ControlPlanes itself.`);
  }
}

/** Runs beside Berth's ControlPlane controller, because GitOps or the Go operator's `init` can bring the service back. */
export const keepControlPlaneServiceRetired = controller('takeover', ({ client, log }: Context) => ({
  for: PlatformServices,
  async reconcile(service: PlatformService): Promise<undefined> {
    if (isTerminating(service) || !servesControlPlanes(service)) return;
    await client.delete(PlatformServices, service.metadata, { uid: service.metadata.uid });
    log.warn(`Retired PlatformService ${service.metadata.name}: Berth serves ControlPlanes itself.`);
  },
}));

/** No Purpose is made up for these: that would open clusters to requests that the Go operator never granted. */
export async function reportUnmappedPurposes(admin: KubeClient, report: (line: string) => void): Promise<void> {
  const known = new Set((await admin.list(Purposes)).items.map(({ metadata }) => metadata.name));
  const present = new Set((await admin.list(Clusters)).items.flatMap(({ spec }) => spec.purposes ?? []));
  const unmapped = [...present].filter((name) => !known.has(name)).sort();
  if (unmapped.length === 0) return;
  report(`Clusters keep their purposes ${listed(unmapped, 8)}, which have no mapping. New requests for these wait.`);
}
