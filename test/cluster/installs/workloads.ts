import { findCondition, timestamp } from '../../../src/api/conditions.ts';
import { Annotation } from '../../../src/api/keys.ts';
import { ClusterRoleBindings, RoleBindings, Roles, ServiceAccounts } from '../../../src/api/rbac.ts';
import { Deployments, Jobs, Services } from '../../../src/api/workloads.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import type { TestLandscape } from '../../support/landscape.ts';

const INSTALLED_KINDS = [ClusterRoleBindings, Deployments, Jobs, RoleBindings, Roles, ServiceAccounts, Services];

export const own = (name) => `berth-system/${name}`;

/** Reads what Berth installed, and reports on it in place of the Job and Deployment controllers. */
export function workloadsOf(landscape: () => TestLandscape) {
  async function awaited(kind, key, isIt = (_object) => true) {
    let found: unknown;
    await waitUntil(`${kind.kind} ${key} is as expected`, async () => {
      found = await landscape().get(kind, key);
      return found !== undefined && isIt(found);
    }).catch((error) => {
      throw new Error(`${error.message} It is ${JSON.stringify(found && { spec: found.spec, status: found.status })}`);
    });
    return found;
  }

  /** Returns once a whole reconcile has run. The annotation goes as one begins, so that takes two. */
  async function reconciled(kind, name) {
    for (let round = 0; round < 2; round++) {
      await landscape().patch(kind, name, { metadata: { annotations: { [Annotation.operation]: 'reconcile' } } });
      await awaited(kind, name, ({ metadata }) => !metadata.annotations?.[Annotation.operation]);
    }
  }

  async function succeed(name) {
    await awaited(Jobs, own(name));
    await landscape().patch(Jobs, own(name), { status: { succeeded: 1 } }, 'status');
  }

  async function fail(name, at: Date) {
    const ended = { status: 'True', reason: 'BackoffLimitExceeded', lastTransitionTime: timestamp(at) };
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({ type, ...ended, message: 'Too many failures' }));
    await landscape().patch(Jobs, own(name), { status: { startTime: timestamp(at), failed: 5, conditions } }, 'status');
  }

  async function rollOut(name) {
    const { metadata, spec } = await awaited(Deployments, own(name));
    const counts = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'].map((n) => [n, spec.replicas]);
    const status = { observedGeneration: metadata.generation, ...Object.fromEntries(counts) };
    await landscape().patch(Deployments, own(name), { status }, 'status');
  }

  async function installedFor(name) {
    const labelSelector = `app.kubernetes.io/instance=${name}`;
    const lists = await Promise.all(INSTALLED_KINDS.map((kind) => landscape().admin.list(kind, { labelSelector })));
    return lists.flatMap(({ items }) => items);
  }

  /** How many writes to installed kinds and to providers' status the API server has taken, even those that changed nothing. */
  async function writes() {
    const counted =
      /resource="(\w+bindings|deployments|jobs|roles|serviceaccounts|services)"|group="openmcp.cloud".*subresource="status"/;
    return String(await landscape().admin.request('GET', '/metrics'))
      .split('\n')
      .filter(
        (line) =>
          /^apiserver_request_total.*dry_run="".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line) && counted.test(line),
      )
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  return {
    awaited,
    reconciled,
    succeed,
    fail,
    rollOut,
    installedFor,
    writes,
    namesFor: async (name) => (await installedFor(name)).map(({ kind, metadata }) => `${kind} ${metadata.name}`),
    condition: async (kind, name, type) => findCondition((await landscape().get(kind, name))?.status?.conditions, type),
  };
}
