import { Clusters } from '../api/cluster.ts';
import { ClusterProviders, classOfProvider } from '../api/cluster-provider.ts';
import { SecretHeads } from '../api/core.ts';
import { Annotation } from '../api/keys.ts';
import { hasFinalizer, isA, isPaused, isTerminating, type Kind, type KubeObject } from '../api/meta.ts';
import { Policies } from '../api/policy.ts';
import type { DeployedProvider } from '../api/provider-deployment.ts';
import { PROVIDER_KINDS } from '../api/providers.ts';
import { isStale, messageOf } from '../kube/errors.ts';
import { check } from '../landscape/judge.ts';
import { counted, listed } from '../landscape/phrases.ts';
import { denials } from '../landscape/policies/enforcement.ts';
import { formatViolation } from '../landscape/rules/rule.ts';
import { View } from '../landscape/view.ts';
import { after, type Controller, controller, type Outcome, on } from '../runtime/controller.ts';
import type { State } from '../state/state.ts';
import { Installed } from './installed.ts';
import { Identity } from './model/identity.ts';
import { type Report, statusOf } from './model/report.ts';
import { deploy, initialize, uninstall } from './steps.ts';

const FINALIZER = 'openmcp.cloud/finalizer';
/** A pod's usual grace period and a little more. One on a dead node must not hold up the deletion. */
const POD_STOP_MS = 40_000;
const AT_ONCE = new Date(0);

/** Installs, upgrades and uninstalls the providers of all three kinds that run from an image. */
export function providerInstalls({ environment }: { environment: string }): Controller<State> {
  return controller('installs', (state: State) => {
    const { cache, landscape, secrets, events, namespace, clock } = state;
    const installed = new Installed(state);
    /** Providers that are being deleted, and wait for their Clusters to go. */
    const blocked = new Set<string>();

    async function reconcile(key: string): Promise<Outcome> {
      blocked.delete(key);
      const id = Identity.fromKey(key);
      if (!id) return;
      const provider = cache.of(id.kind).get(id.name) ?? (await cache.of(id.kind).refresh({ name: id.name }));
      if (provider && isPaused(provider)) return;

      let report: Report | undefined;
      // Without a provider, these are the leavings of the Go operator or of a finalizer that was removed by force.
      if (!provider) await uninstall(id, installed, AT_ONCE);
      else if (isTerminating(provider)) report = await remove(id, provider);
      else if (isBuiltIn(provider)) await handOver(id, provider);
      else report = await install(id, provider);
      return report?.dueAt && after(report.dueAt.getTime() - clock.now());
    }

    async function install(id: Identity, given: DeployedProvider): Promise<Report> {
      const retryNow = given.metadata.annotations?.[Annotation.operation] === 'reconcile';
      const provider = await cache.acknowledgeReconcile(id.kind, await cache.addFinalizer(id.kind, given, FINALIZER));
      const installation = { id, provider, namespace, environment };

      let report = await initialize(installation, installed, retryNow).catch(
        fail(id, provider, 'InitJobCreationFailed'),
      );
      if (report.reason === 'InitCompleted') {
        // Often the init Job has just written it. What the watch has not shown yet is read live.
        const secret = await secrets.get({ namespace, name: id.webhookSecret });
        report = await deploy(installation, installed, secret !== undefined).catch(
          fail(id, provider, 'ProviderInstallationFailed'),
        );
      }
      await publish(id, provider, report);
      return report;
    }

    async function remove(id: Identity, provider: DeployedProvider): Promise<Report | undefined> {
      if (!hasFinalizer(provider, FINALIZER)) return undefined;
      // Admission refuses this, but the deletion of a CRD never passes through it.
      const [inUse] = denials(check('removal', provider, new View(landscape)), landscape);
      if (inUse) {
        blocked.add(id.key);
        const report = { reason: 'UninstallBlocked', message: formatViolation(inUse) } as const;
        await publish(id, provider, report);
        return report;
      }
      warnOfClusters(provider, state);
      const deadline = new Date(Date.parse(provider.metadata.deletionTimestamp ?? '') + POD_STOP_MS);
      const report = await uninstall(id, installed, deadline).catch(fail(id, provider, 'UninstallFailed'));
      if (report) await publish(id, provider, report);
      else await cache.removeFinalizer(id.kind, provider, FINALIZER);
      return report;
    }

    /** A ClusterProvider that had an image, and is built in now. */
    async function handOver(id: Identity, provider: DeployedProvider): Promise<void> {
      if (!hasFinalizer(provider, FINALIZER)) return;
      await uninstall(id, installed, AT_ONCE);
      const conditions = provider.status?.conditions?.filter(({ type }) => type !== 'Initialized');
      const cleared = await cache.setStatus(id.kind, provider, { conditions, metrics: undefined });
      await cache.removeFinalizer(id.kind, cleared, FINALIZER);
    }

    /** Shows the error in the status, and passes it on to the queue, which backs off. */
    function fail(
      id: Identity,
      provider: DeployedProvider,
      reason: Report['reason'],
    ): (error: unknown) => Promise<never> {
      return async (error) => {
        if (!isStale(error)) await publish(id, provider, { reason, message: messageOf(error) });
        throw error;
      };
    }

    async function publish(id: Identity, provider: DeployedProvider, report: Report): Promise<void> {
      const changed =
        (await cache.setStatus(id.kind, provider, statusOf(provider, report, new Date(clock.now())))) !== provider;
      const { reason, message } = report;
      if (changed && reason.endsWith('Failed')) events.record(provider, { type: 'Warning', reason, message });
    }

    return {
      watches: [
        ...PROVIDER_KINDS.map((kind) => on(kind, ({ key }) => new Identity(kind, key).key)),
        ...installed.watches,
        on(Clusters, () => [...blocked]),
        on(Policies, () => [...blocked]),
        on(SecretHeads, ({ object }) => providersMounting(object, state)),
      ],
      workers: 4,
      reconcile,
    };
  });
}

function providersMounting({ metadata: secret }: KubeObject, { cache, namespace }: State): string[] {
  if (secret.namespace !== namespace) return [];
  const idsOf = (kind: Kind<DeployedProvider>): Identity[] =>
    cache
      .of(kind)
      .values()
      .map(({ metadata }) => new Identity(kind, metadata.name));
  return PROVIDER_KINDS.flatMap(idsOf).flatMap((id) => (id.webhookSecret === secret.name ? id.key : []));
}

function isBuiltIn(provider: KubeObject): boolean {
  return isA(ClusterProviders, provider) && provider.spec.builtIn !== undefined;
}

/** `provider-in-use` refuses such a deletion, unless it was confirmed or a Policy lowers the rule. */
function warnOfClusters(provider: KubeObject, { landscape, events }: State): void {
  if (!isA(ClusterProviders, provider)) return;
  const served = classOfProvider(provider);
  if (landscape.providersOf(served).some(({ metadata }) => metadata.name !== provider.metadata.name)) return;
  const clusters = [...landscape.clusters.values()].filter(({ object }) => landscape.classOf(object.spec) === served);
  if (clusters.length === 0) return;
  const names = listed(clusters.map(({ key }) => key));
  const message = `Uninstalling leaves ${counted(clusters.length, 'Cluster')} of class "${served}" without a provider (${names}). Create the provider again to serve or delete them.`;
  events.record(provider, { type: 'Warning', reason: 'ClustersLeft', message });
}
