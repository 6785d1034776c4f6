import { AccessRequests } from '../api/access-request.ts';
import { Clusters } from '../api/cluster.ts';
import { ClusterRequests } from '../api/cluster-request.ts';
import { ControlPlanes, ONBOARDING, ONBOARDING_REQUEST, PlaneLabel } from '../api/control-plane.ts';
import { type Secret, SecretHeads, secretText } from '../api/core.ts';
import { headOf, isPaused, keyOf } from '../api/meta.ts';
import { replaceFile } from '../documents/writer.ts';
import { KubeClient } from '../kube/client.ts';
import { hasStatus, messageOf } from '../kube/errors.ts';
import { waitUntil } from '../kube/wait.ts';
import { type Controller, controller, on } from '../runtime/controller.ts';
import { connectionIn, secretOf } from '../state/granted-access.ts';
import type { State } from '../state/state.ts';

const PATIENCE_MS = 60_000;
/** A status that says "this will not come up" may be left over from the last run, for about this long. */
const GRACE_MS = 2_000;

interface Obstacle {
  why: string;
  /** It will not pass unless somebody acts. */
  lasting?: boolean;
}

/** Keeps Berth's own kubeconfig for the onboarding cluster in a file, from whenever there is one. */
export class OnboardingKubeconfig {
  #written: Secret | undefined;

  constructor(
    private readonly path: string,
    private readonly state: State,
  ) {}

  readonly keep: Controller = controller('onboarding-kubeconfig', () => ({
    watches: [on(AccessRequests), on(SecretHeads)],
    reconcile: () => this.#write(),
  }));

  /** Resolves once ControlPlanes can be applied with the file, or else with why they cannot. */
  async untilUsable(signal: AbortSignal): Promise<string | undefined> {
    if (!this.state.landscape.purposes.has(ONBOARDING)) return `there is no Purpose "${ONBOARDING}"`;
    const began = performance.now();
    let hopeful = began;
    let obstacle: Obstacle | undefined;
    const isSettled = async (): Promise<boolean> => {
      obstacle = (await this.#requestObstacle()) ?? (await this.#accessObstacle(signal));
      const now = performance.now();
      if (!obstacle?.lasting) hopeful = now;
      return !obstacle || now - hopeful > GRACE_MS || now - began > PATIENCE_MS;
    };
    await waitUntil('the onboarding cluster is up', isSettled, { signal, timeoutMs: Number.POSITIVE_INFINITY });
    return obstacle?.why;
  }

  get #key(): string {
    return keyOf({ namespace: this.state.namespace, name: ONBOARDING_REQUEST });
  }

  async #write(): Promise<undefined> {
    const access = this.state.cache.of(AccessRequests).get(this.#key);
    const secret = access && (await secretOf(access, this.state));
    if (!secret || secret.metadata.resourceVersion === this.#written?.metadata.resourceVersion) return;
    await replaceFile(this.path, secretText(secret, 'kubeconfig') ?? '', 0o600);
    this.#written = secret;
  }

  async #requestObstacle(): Promise<Obstacle | undefined> {
    const { cache, client, landscape, namespace } = this.state;
    const request = cache.of(ClusterRequests).get(this.#key);
    if (!request) {
      // A refused request leaves no trace, so ask again.
      const head = headOf(ClusterRequests, { namespace, name: ONBOARDING_REQUEST });
      const refusal = await client
        .create(ClusterRequests, { ...head, spec: { purpose: ONBOARDING } }, { dryRun: true })
        .then(
          () => undefined,
          (error: unknown) => (hasStatus(error, 400, 403, 422) ? error.message : undefined),
        );
      return { why: refusal ?? `ClusterRequest ${this.#key} is not filed`, lasting: refusal !== undefined };
    }
    const cluster = request.status?.cluster && cache.of(Clusters).get(keyOf(request.status.cluster));
    const cause = (cluster ?? request).status?.conditions?.find(({ status }) => status !== 'True');
    if (!cluster) {
      return {
        why: cause?.message ?? `ClusterRequest ${this.#key} is not granted`,
        lasting: Boolean(cause) || isPaused(request),
      };
    }

    const name = `Cluster ${keyOf(cluster.metadata)}`;
    if (cause) return { why: `${name}: ${cause.message}`, lasting: !['Starting', 'Restarting'].includes(cause.reason) };
    const builtIn = landscape.providersOf(landscape.classOf(cluster.spec)).some(({ spec }) => spec.builtIn);
    if (!builtIn)
      return this.#written ? undefined : { why: `${name} has no provider that Berth runs itself`, lasting: true };
    return isPaused(cluster) && cluster.spec.class === 'local'
      ? { why: `${name} is paused`, lasting: true }
      : undefined;
  }

  /** The admission policy refuses a made-up purpose, which shows that the kubeconfig, the CRD and the policy all work. */
  async #accessObstacle(signal: AbortSignal): Promise<Obstacle | undefined> {
    if (!this.#written) return { why: `AccessRequest ${this.#key} is not granted` };
    const metadata = { namespace: 'default', name: 'berth-probe', labels: { [PlaneLabel.purpose]: 'No_Such_Purpose' } };
    const probe = { ...headOf(ControlPlanes, metadata), spec: { iam: {} } };
    let client: KubeClient | undefined;
    try {
      client = new KubeClient(connectionIn(this.#written));
      await client.apply(ControlPlanes, probe, { dryRun: true, signal, timeoutMs: 5_000 });
      return { why: 'its admission policy is not in effect' };
    } catch (error) {
      return messageOf(error).includes('access-allowed') ? undefined : { why: messageOf(error), lasting: !client };
    } finally {
      await client?.close();
    }
  }
}
