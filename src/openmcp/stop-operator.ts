import { BERTH } from '../api/install.ts';
import { keyOf, type ObjectRef } from '../api/meta.ts';
import { formatSelector, labelSelector } from '../api/selector.ts';
import { Deployments, type Pod, Pods } from '../api/workloads.ts';
import type { KubeClient } from '../kube/client.ts';
import { waitUntil } from '../kube/wait.ts';

/** Four times a pod's default grace period. */
const STOP_MS = 120_000;

/**
 * Scales the Go operator to zero, and waits until its last pod has gone: it has another Lease, so nothing else keeps
 * the two from placing at once. The Deployment stays, as the way back.
 */
export async function stopOperator(admin: KubeClient, ref: ObjectRef, report: (line: string) => void): Promise<void> {
  const name = `Deployment ${keyOf(ref)}`;
  if (ref.name === BERTH) throw new Error(`${name} is Berth's own. Give --replace the name of the Go operator's.`);
  const spec = (await admin.get(Deployments, ref))?.spec;
  if (!spec) throw new Error(`${name} does not exist. Check --replace, and that --namespace is the Go operator's.`);
  if (spec.replicas !== 0) {
    await admin.patch(Deployments, ref, { spec: { replicas: 0 } });
    report(`Scaled ${name} from ${spec.replicas} to 0.`);
  }
  const selected = { namespace: ref.namespace, labelSelector: formatSelector(labelSelector.parse(spec.selector)) };
  const runs = (pod: Pod): boolean => isOf(ref.name, pod) && !['Succeeded', 'Failed'].includes(pod.status?.phase ?? '');
  const stopped = async (): Promise<boolean> => !(await admin.list(Pods, selected)).items.some(runs);
  await waitUntil(`the pods of ${name} are gone`, stopped, { timeoutMs: STOP_MS });
}

/** A selector may also match the pods of a Job or of another Deployment. */
function isOf(deployment: string, { metadata: { labels, ownerReferences = [] } }: Pod): boolean {
  return ownerReferences.some(({ name }) => name === `${deployment}-${labels?.['pod-template-hash']}`);
}
