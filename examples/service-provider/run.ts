import { setTimeout } from 'node:timers/promises';
import { PatchStrategy } from '@kubernetes/client-node';
import type { Cluster } from './cluster.ts';
import { GREETING, type Greeting, namespaceOf, needOf, serverOf } from './greeting.ts';
import { connect, onboardingNeed, type Provider, release, request } from './requests.ts';

const FINALIZER = `${GREETING.group}/greeting`;

/** Serves orders for ever. It looks at all of them every two seconds; a provider with many would watch instead. */
export async function run(provider: Provider): Promise<never> {
  for (;;) {
    await serveAll(provider).catch(console.error);
    await setTimeout(2000);
  }
}

async function serveAll(provider: Provider): Promise<void> {
  const need = onboardingNeed(provider, 'onboarding', [
    { apiGroups: [GREETING.group], resources: ['greetings', 'greetings/status'], verbs: ['list', 'patch'] },
  ]);
  await request(provider, need);
  const onboarding = (await connect(provider, need.name))?.cluster;
  if (!onboarding) return;

  const head = { apiVersion: `${GREETING.group}/${GREETING.version}`, kind: GREETING.kind };
  for (const greeting of (await onboarding.objects.list<Greeting>(head.apiVersion, head.kind)).items) {
    const step = greeting.metadata.deletionTimestamp ? tearDown : serve;
    await step(provider, onboarding, greeting).catch(console.error);
  }
}

async function serve(provider: Provider, onboarding: Cluster, greeting: Greeting): Promise<void> {
  const { finalizers = [] } = greeting.metadata;
  if (!finalizers.includes(FINALIZER)) await setFinalizers(onboarding, greeting, [...finalizers, FINALIZER]);

  const need = needOf(greeting);
  await request(provider, need);
  const workload = await connect(provider, need.name);
  const server = await workload?.cluster.apply(serverOf(greeting));
  const phase = server ? (server.status?.availableReplicas ? 'Running' : 'Deployed') : 'Pending';
  if (phase === greeting.status?.phase) return;
  await onboarding.setStatus(greeting, { phase, cluster: workload?.name, namespace: server?.metadata.namespace });
}

async function tearDown(provider: Provider, onboarding: Cluster, greeting: Greeting): Promise<void> {
  const { name } = needOf(greeting);
  const workload = await connect(provider, name);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespaceOf(greeting) } };
  if (workload && !(await workload.cluster.remove(namespace))) return;
  if (!(await release(provider, name))) return;
  await setFinalizers(
    onboarding,
    greeting,
    greeting.metadata.finalizers?.filter((other) => other !== FINALIZER),
  );
}

/** With the version that was read, so that nobody else's finalizer is lost. */
async function setFinalizers(
  onboarding: Cluster,
  { apiVersion, kind, metadata }: Greeting,
  finalizers?: string[],
): Promise<void> {
  const { name, namespace, resourceVersion } = metadata;
  const patch = { apiVersion, kind, metadata: { name, namespace, resourceVersion, finalizers } };
  await onboarding.objects.patch(patch, undefined, undefined, undefined, undefined, PatchStrategy.MergePatch);
}
