import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { loadYaml } from '@kubernetes/client-node';
import type { Named } from './cluster.ts';
import { GREETING } from './greeting.ts';
import { connect, onboardingNeed, type Provider, request } from './requests.ts';

/** Runs as a Job before each version of the provider, so it must be safe to repeat. */
export async function init(provider: Provider): Promise<void> {
  const crd = loadYaml<Named>(await readFile(new URL('crd.yaml', import.meta.url), 'utf8'));
  const need = onboardingNeed(provider, 'onboarding-init', [
    {
      apiGroups: ['apiextensions.k8s.io'],
      resources: ['customresourcedefinitions'],
      resourceNames: [crd.metadata.name],
      verbs: ['create', 'patch'],
    },
  ]);
  await request(provider, need);

  let onboarding = await connect(provider, need.name);
  while (!onboarding) {
    console.log('Waiting for access to the onboarding cluster');
    await setTimeout(1000);
    onboarding = await connect(provider, need.name);
  }
  await onboarding.cluster.apply(crd);

  // When a ControlPlane is deleted, so is the object of each of these kinds that has its name.
  await provider.platform.setStatus(provider.object, { resources: [GREETING] });
  console.log(`Installed ${crd.metadata.name}`);
}
