import { setTimeout } from 'node:timers/promises';
import { AdmissionPolicies, AdmissionPolicyBindings } from '../api/admission-policy.ts';
import { headOf, type Kind } from '../api/meta.ts';
import { type ResourceSet, ResourceSets } from '../api/resource-set.ts';
import type { KubeClient } from '../kube/client.ts';
import { type Cache, type Change, named } from '../runtime/cache.ts';
import type { Context } from '../runtime/context.ts';
import {
  after,
  atStart,
  type Controller,
  controller,
  done,
  EVERYTHING,
  type Outcome,
  on,
  type Targets,
} from '../runtime/controller.ts';
import { SOURCE_POLICY, sourcePolicy } from './model/source-policy.ts';

/** An API server reloads its admission policies once a second, and does not tell when it has. */
const POLICY_RELOAD_MS = 1200;
/** An admitted set that has not been stored by then was refused by someone else. */
const ARRIVAL_MS = 40_000;

const REF = { name: SOURCE_POLICY };
const OWN_KINDS = [AdmissionPolicies, AdmissionPolicyBindings].map((kind: Kind) =>
  named({ ...kind, metadataOnly: true }, REF),
);
const BINDING = {
  ...headOf(AdmissionPolicyBindings, REF),
  spec: { policyName: SOURCE_POLICY, validationActions: ['Deny'] },
};

/** Keeps the admission policy that protects the sets' sources. The API server enforces it, also while Berth is down. */
export class SourceProtection {
  /** Sets that are being admitted, by name. */
  readonly #arriving = new Map<string, { set: ResourceSet; until: number }>();
  readonly #reloads = new WeakMap<ResourceSet, Promise<void>>();
  /** Writes take turns, so that an older policy never replaces a newer one. */
  #writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: KubeClient,
    private readonly cache: Cache,
  ) {}

  /** For admission. The policy covers the set's sources before the set is stored, so no change slips in behind it. */
  async extendTo(set: ResourceSet): Promise<void> {
    this.#arriving.set(set.metadata.name, { set, until: performance.now() + ARRIVAL_MS });
    await this.cache.filled(ResourceSets);
    await this.#write();
    this.#reloads.set(set, setTimeout(POLICY_RELOAD_MS));
  }

  /** Resolves when the API servers enforce what `extendTo` wrote for this set, if anything. */
  async inForceFor(set: ResourceSet): Promise<void> {
    await this.#reloads.get(set);
  }

  /** Follows the stored sets, and repairs the policy. */
  readonly keep: Controller = controller('source-policy', ({ cache }: Context) => ({
    watches: [atStart(), ...OWN_KINDS.map((kind) => on(kind)), on(ResourceSets, (change) => this.#onSet(change))],
    reconcile: async (): Promise<Outcome> => {
      const exists = OWN_KINDS.some((kind) => cache.of(kind).values().length > 0);
      if (exists || sourcePolicy(this.#sets())) await this.#write();
      return this.#arriving.size > 0 ? after(ARRIVAL_MS) : done;
    },
  }));

  #onSet({ key, object, previous }: Change<ResourceSet>): Targets {
    const admitted = this.#arriving.get(key)?.set.metadata;
    if (admitted && admitted.uid === object.metadata.uid && admitted.generation === object.metadata.generation) {
      this.#arriving.delete(key);
    }
    return Boolean(object.spec.from ?? previous?.spec.from) && EVERYTHING;
  }

  #sets(): ResourceSet[] {
    for (const [name, { until }] of this.#arriving) if (until <= performance.now()) this.#arriving.delete(name);
    return [...this.cache.of(ResourceSets).values(), ...[...this.#arriving.values()].map(({ set }) => set)];
  }

  #write(): Promise<void> {
    const written = this.#writing.then(async () => {
      const policy = sourcePolicy(this.#sets());
      if (policy) {
        await this.client.apply(AdmissionPolicies, policy);
        await this.client.apply(AdmissionPolicyBindings, BINDING);
      } else {
        await this.client.delete(AdmissionPolicyBindings, REF);
        await this.client.delete(AdmissionPolicies, REF);
      }
    });
    this.#writing = written.catch(() => {});
    return written;
  }
}
