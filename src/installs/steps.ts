import { timestamp } from '../api/conditions.ts';
import { isTerminating, type KubeObject } from '../api/meta.ts';
import { counted } from '../landscape/phrases.ts';
import { troubleOf } from '../landscape/pod-trouble.ts';
import { ACCESSORIES, type Installed, WORKLOADS } from './installed.ts';
import type { Component, Identity } from './model/identity.ts';
import { attemptOf, failureOf, hasSucceeded, isCurrent, podsOf, whyNotReady } from './model/progress.ts';
import type { Report } from './model/report.ts';
import { rightsOf } from './model/rights.ts';
import { deployment, type Installation, initJob, metricsService, problemWith } from './model/workloads.ts';

const COMPONENTS: Component[] = ['controller', 'init-job'];

/** Runs the init Job of this generation. `retryNow` cuts short the wait after a failure. */
export async function initialize(installation: Installation, installed: Installed, retryNow: boolean): Promise<Report> {
  const { id, provider, namespace } = installation;
  const problem = problemWith(installation);
  if (problem) return { reason: 'InitJobCreationFailed', message: problem };
  await equip(installation, 'init-job', rightsOf(installation, 'init-job'), installed);

  const name = id.workload('init-job');
  const pods = installed.pods(id, 'init-job');
  const found = await installed.find(initJob(installation, 1), provider);
  const current = found && isCurrent(found, provider) && !isTerminating(found) ? found : undefined;
  const failure = current && failureOf(current, pods);
  if (failure && !retryNow && failure.retryAt.getTime() > Date.now()) {
    const message = `Job ${name} failed on attempt ${attemptOf(current)}. ${failure.why} See "kubectl logs -n ${namespace} job/${name}". It runs again at ${timestamp(failure.retryAt)}.`;
    return { reason: 'InitFailed', message, dueAt: failure.retryAt };
  }

  if (found && (!current || failure)) {
    await installed.delete(found, provider);
    // A finalizer can keep it.
    if (await installed.find(found, provider))
      return { reason: 'InitPending', message: `Waiting until the last Job ${name} is gone.` };
  }
  const attempt = current ? attemptOf(current) + (failure ? 1 : 0) : 1;
  const job = await installed.ensure(initJob(installation, attempt), provider);
  if (hasSucceeded(job)) return { reason: 'InitCompleted', message: '' };

  const running = `Job ${name} has not finished${attempt > 1 ? ` attempt ${attempt}` : ''}.`;
  const trouble = troubleOf(podsOf(job, pods));
  return trouble
    ? { reason: 'InitBlocked', message: `${running} ${trouble}` }
    : { reason: 'InitRunning', message: running };
}

export async function deploy(
  installation: Installation,
  installed: Installed,
  hasWebhookSecret: boolean,
): Promise<Report> {
  const { id, provider, namespace } = installation;
  const service = metricsService(installation);
  await equip(
    installation,
    'controller',
    [...rightsOf(installation, 'controller'), ...(service ? [service] : [])],
    installed,
  );
  const running = await installed.ensure(deployment(installation, hasWebhookSecret), provider);

  const metrics = service && { serviceRef: { name: service.metadata.name, namespace } };
  const waiting = whyNotReady(running, installed.pods(id, 'controller'));
  return waiting
    ? { reason: 'ProviderNotReady', message: waiting, metrics }
    : { reason: 'ProviderReady', message: 'Every replica is up to date and available.', metrics };
}

/** Undefined once nothing is left. Until `deadline`, pods keep their rights for as long as they take to stop. */
export async function uninstall(id: Identity, installed: Installed, deadline: Date): Promise<Report | undefined> {
  for (const component of COMPONENTS) await installed.prune(id, component, WORKLOADS);
  const pods = COMPONENTS.flatMap((component) => installed.pods(id, component));
  if (pods.length > 0 && deadline.getTime() > Date.now()) {
    return { reason: 'Uninstalling', message: `Waiting for ${counted(pods.length, 'pod')} to stop.`, dueAt: deadline };
  }
  for (const component of COMPONENTS) await installed.prune(id, component, ACCESSORIES);
  return undefined;
}

/** New rights come before the old ones go, so that a running pod is never without. */
async function equip(
  { id, provider }: Installation,
  component: Component,
  wanted: KubeObject[],
  installed: Installed,
): Promise<void> {
  for (const object of wanted) await installed.ensure(object, provider);
  await installed.prune(id, component, ACCESSORIES, wanted);
}
