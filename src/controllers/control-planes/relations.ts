import { isDeepStrictEqual } from 'node:util';
import { type AccessRequest, AccessRequests } from '../../api/access-request.ts';
import { Clusters } from '../../api/cluster.ts';
import { ClusterRequests } from '../../api/cluster-request.ts';
import { ControlPlanes, ManagedControlPlanesV2, PlaneLabel } from '../../api/control-plane.ts';
import { Namespaces, type Secret } from '../../api/core.ts';
import { type KubeObject, keyOf, type ObjectRef, refOf } from '../../api/meta.ts';
import { Policies } from '../../api/policy.ts';
import { Purposes } from '../../api/purpose.ts';
import { onAbort } from '../../kube/abort.ts';
import { copyOfCustomer } from '../../landscape/policy/customer.ts';
import { MultiMap } from '../../runtime/multi-map.ts';
import type { State } from '../../state/state.ts';
import { type Named, platformNamespace } from './children.ts';
import type { Onboarding } from './context.ts';

/** Knows which objects on either cluster concern which ControlPlane, and wakes it when one of them changes. */
export class Relations {
  /** By platform namespace. */
  readonly #planes = new Map<string, string>();
  /** By platform namespace. */
  readonly #accessRequests = new MultiMap();
  /** By Cluster: the keys of the requests that it was granted to. */
  readonly #requests = new MultiMap();
  /** By ControlPlane. */
  readonly #copies = new MultiMap();

  constructor(
    private readonly platform: State,
    private readonly onboarding: Onboarding,
    private readonly wake: (planeKey: string) => void,
    signal: AbortSignal,
  ) {
    this.#followOnboarding(onboarding, signal);
    this.#followPlatform(platform, signal);
  }

  accessRequestsOf({ metadata }: Named): AccessRequest[] {
    const all = this.platform.cache.of(AccessRequests);
    return this.#accessRequests.get(platformNamespace(metadata)).flatMap((key) => all.get(key) ?? []);
  }

  copiesOf({ metadata }: Named): Secret[] {
    return this.#copies.get(keyOf(metadata)).flatMap((key) => this.onboarding.copies.get(key) ?? []);
  }

  requestsOn(clusterKey: string): ObjectRef[] {
    return this.#requests.get(clusterKey).map(refOf);
  }

  /** Wakes the ControlPlane whose platform namespace holds this object, if there is one. */
  wakeOwnerOf({ namespace = '' }: Partial<ObjectRef>): void {
    const key = this.#planes.get(namespace);
    if (key) this.wake(key);
  }

  #followOnboarding({ cache, copies }: Onboarding, signal: AbortSignal): void {
    const kinds = [ControlPlanes, ManagedControlPlanesV2];
    for (const kind of kinds) {
      cache.watch(kind, signal, ({ key, object }) => {
        const namespace = platformNamespace(object.metadata);
        if (kinds.some((either) => cache.of(either).get(key))) this.#planes.set(namespace, key);
        else this.#planes.delete(namespace);
        this.wake(key);
      });
    }
    cache.watch(Namespaces, signal, ({ key, next, previous }) => {
      if (next && previous && copyOfCustomer(next) === copyOfCustomer(previous)) return;
      for (const plane of this.#planes.values()) if (refOf(plane).namespace === key) this.wake(plane);
    });

    const onCopy = (next: Secret | undefined, previous?: Secret): void => {
      if (previous) this.#copies.delete(planeKeyOf(previous), keyOf(previous.metadata));
      if (next) this.#copies.add(planeKeyOf(next), keyOf(next.metadata));
      for (const copy of [next, previous]) if (copy) this.wake(planeKeyOf(copy));
    };
    for (const copy of copies.values()) onCopy(copy);
    onAbort(signal, copies.onChange(onCopy));
  }

  #followPlatform({ cache, config }: State, signal: AbortSignal): void {
    cache.watch(Namespaces, signal, ({ key }) => this.wakeOwnerOf({ namespace: key }));
    cache.watch(AccessRequests, signal, ({ key, object: { metadata }, next }) => {
      if (next) this.#accessRequests.add(metadata.namespace, key);
      else this.#accessRequests.delete(metadata.namespace, key);
      this.wakeOwnerOf(metadata);
      // Its ControlPlane may have gone while Berth was down.
      const { [PlaneLabel.namespace]: namespace, [PlaneLabel.name]: name } = metadata.labels ?? {};
      if (name && metadata.namespace === platformNamespace({ namespace, name })) this.wake(keyOf({ namespace, name }));
    });
    cache.watch(ClusterRequests, signal, ({ key, object, next, previous }) => {
      if (previous?.status?.cluster) this.#requests.delete(keyOf(previous.status.cluster), key);
      if (next?.status?.cluster) this.#requests.add(keyOf(next.status.cluster), key);
      this.wakeOwnerOf(object.metadata);
    });
    cache.watch(Clusters, signal, ({ key, next, previous }) => {
      // A new claim on a shared cluster is no news to its other tenants.
      const [now, before] = [next, previous].map((cluster) => [
        cluster?.spec,
        cluster?.metadata.labels,
        cluster?.status,
      ]);
      if (isDeepStrictEqual(now, before)) return;
      for (const request of this.requestsOn(key)) this.wakeOwnerOf(request);
    });

    const wakeAll = (): void => {
      for (const key of this.#planes.values()) this.wake(key);
    };
    cache.watch(Purposes, signal, wakeAll);
    cache.watch(Policies, signal, wakeAll);
    config.onChange(signal, wakeAll);
  }
}

function planeKeyOf({ metadata: { namespace, labels } }: KubeObject): string {
  return keyOf({ namespace, name: labels?.[PlaneLabel.name] ?? '' });
}
