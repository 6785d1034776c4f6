import { isDeepStrictEqual } from 'node:util';
import { type ClusterProfile, ClusterProfiles } from '../api/cluster-profile.ts';
import { type BuiltIn, type ClusterProvider, ClusterProviders, classOfProvider } from '../api/cluster-provider.ts';
import { withConditions } from '../api/conditions.ts';
import { headOf } from '../api/definition.ts';
import { Label } from '../api/keys.ts';
import { isPaused } from '../api/meta.ts';
import { messageOf } from '../kube/errors.ts';
import { isStale } from '../runtime/cache.ts';
import { type Outcome, WorkQueue } from '../runtime/queue.ts';
import type { State } from '../state/state.ts';
import type { Driver } from './driver.ts';

/** Gives each provider of one built-in sort its ClusterProfile, named like its class, and its status. */
export function runProfiles(builtIn: BuiltIn, driver: Driver, state: State, leading: AbortSignal): Promise<void> {
  const { client, cache, landscape, log } = state;

  async function reconcile(name: string): Promise<Outcome> {
    const found = landscape.providers.get(name);
    if (found && isPaused(found)) return;
    const provider = found?.spec.builtIn === builtIn ? found : undefined;
    for (const { metadata, spec } of [...landscape.profiles.values()]) {
      const ours = metadata.labels?.[Label.builtIn] === builtIn && spec.providerRef.name === name;
      if (!ours || metadata.name === (provider && classOfProvider(provider))) continue;
      // In a restore, the profile may only be a step ahead of its provider in the cache.
      if (!found && (await cache.of(ClusterProviders).refresh({ name }))) return;
      await client.delete(ClusterProfiles, metadata, { uid: metadata.uid });
    }
    if (!provider) return;

    try {
      await writeProfile(provider, await driver.versions(provider));
    } catch (error) {
      if (!isStale(error)) await report(provider, false, messageOf(error));
      throw error;
    }
    await report(
      await cache.acknowledgeReconcile(ClusterProviders, provider),
      true,
      'Berth runs this provider itself.',
    );
  }

  async function writeProfile(provider: ClusterProvider, versions: string[]): Promise<void> {
    const name = classOfProvider(provider);
    const providerRef = { name: provider.metadata.name };
    const spec: ClusterProfile['spec'] = {
      providerRef,
      providerConfigRef: providerRef,
      supportedVersions: versions.map((version) => ({ version })),
    };
    const metadata = { name, labels: { [Label.builtIn]: builtIn } };
    const current = landscape.profiles.get(name);
    const owner = current?.spec.providerRef.name;
    if (owner !== undefined && owner !== providerRef.name) {
      throw new Error(
        `ClusterProfile ${name} belongs to ClusterProvider ${owner}. Delete it, or choose another class.`,
      );
    }
    if (!current) await cache.create(ClusterProfiles, { ...headOf(ClusterProfiles, metadata), spec });
    else if (!isDeepStrictEqual(current.spec, spec)) await cache.patch(ClusterProfiles, current, { metadata, spec });
  }

  async function report(provider: ClusterProvider, ready: boolean, message: string): Promise<void> {
    const reason = ready ? 'ProviderReady' : 'ProviderNotReady';
    const observed = { type: 'Ready', status: ready ? 'True' : 'False', reason, message } as const;
    await cache.setStatus(ClusterProviders, provider, {
      phase: ready ? 'Ready' : 'Progressing',
      observedGeneration: provider.metadata.generation,
      conditions: withConditions(provider.status?.conditions, [observed], new Date()),
    });
  }

  const queue = new WorkQueue({ name: `${builtIn}-profiles`, log, workers: 1, reconcile });
  cache.watch(ClusterProviders, leading, ({ key }) => queue.add(key));
  cache.watch(ClusterProfiles, leading, ({ object }) => queue.add(object.spec.providerRef.name));
  return queue.run(leading);
}
