import type { Logger } from 'pino';
import { type Namespace, Namespaces } from '../api/core.ts';
import { NodeLabel, TenantLabel } from '../api/isolation.ts';
import type { KubeObject } from '../api/meta.ts';
import { type Node, Nodes, type PodOutline } from '../api/nodes.ts';
import { Pods } from '../api/workloads.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import { markOf } from './model/marks.ts';
import { type Hold, Occupancy } from './model/occupancy.ts';
import { isPerNode } from './model/pods.ts';
import { isIsolated, type Tenant } from './model/tenants.ts';

const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';
/** Whole Nodes are large, and a page of them is the peak of this process's memory. */
const PAGE_SIZE = 100;
/** How long another process, or this one before a restart, gets to bind the pod that it took a node for. */
const FOREIGN_TAKE_MS = 5_000;

/** Keeps the occupancy of the cluster current, from watches and from the binds that the watches have yet to show. */
export class ClusterCache {
  readonly occupancy = new Occupancy();
  readonly nodes: Informer<Node>;
  readonly #namespaces: Informer<Namespace>;
  readonly #pods: Informer<PodOutline>;
  /** By the uid of the awaited pod or, if that is not known, by the node's name. */
  readonly #holds = new Map<string | undefined, { hold: Hold; timer: NodeJS.Timeout }>();
  #onChange: (node: string) => void = () => {};

  constructor(
    private readonly client: KubeClient,
    log: Logger,
  ) {
    this.nodes = new Informer(client, Nodes, { log, pageSize: PAGE_SIZE, transform: slimNode });
    this.#namespaces = new Informer(client, Namespaces, {
      log,
      labelSelector: TenantLabel.isolation,
      transform: (namespace) => slim(namespace, Object.values(TenantLabel)),
    });
    this.#pods = new Informer<PodOutline>(client, Pods, {
      log,
      pageSize: PAGE_SIZE,
      fieldSelector: `spec.nodeName!=,${UNFINISHED}`,
      transform: slimPod,
    });
    this.#namespaces.onChange((next, previous) =>
      this.#tell(this.occupancy.setNamespace(nameOf(next, previous), next)),
    );
    this.#pods.onChange((next, previous) => this.#podChanged(next, previous));
    this.nodes.onChange((next, previous) => this.#nodeChanged(next, previous));
  }

  /** `onChange` hears of each node whose standing changes, from the first list on. */
  async start(signal: AbortSignal, onChange: (node: string) => void): Promise<void> {
    this.#onChange = onChange;
    // In this order, a node's pods and their owners are known by the time its mark is.
    for (const informer of [this.#namespaces, this.#pods, this.nodes]) await informer.start(signal);
  }

  /** A namespace that does not look isolated is read live: it may be newer than the cache, and a bind is for good. */
  async tenant(namespace: string, signal: AbortSignal): Promise<Tenant> {
    if (!isIsolated(this.occupancy.tenant(namespace).owner))
      await this.#namespaces.refresh({ name: namespace }, { signal });
    return this.occupancy.tenant(namespace);
  }

  /** Brings in the pods that are on a node by now. */
  async refreshPods(node: string, signal: AbortSignal): Promise<void> {
    const fieldSelector = `spec.nodeName=${node},${UNFINISHED}`;
    // Uncached, an older etcd would be read for every pod of the cluster, each time a node is taken.
    const { items } = await this.client.list(Pods, { fieldSelector, cached: true, signal });
    for (const pod of items) this.#pods.absorb(pod);
  }

  /** Counts the owner as present until the pod `id` shows, for `ms` at most. Returns the way to end that sooner. */
  hold(id: string, hold: Hold, ms: number): () => void {
    const drop = (): void => {
      if (this.#holds.get(id)?.hold === hold) this.#drop(id);
    };
    this.#tell(this.occupancy.replace(undefined, hold));
    this.#drop(id);
    this.#holds.set(id, { hold, timer: setTimeout(drop, ms).unref() });
    return drop;
  }

  #drop(id: string | undefined): void {
    const held = this.#holds.get(id);
    if (!held) return;
    clearTimeout(held.timer);
    this.#holds.delete(id);
    this.#tell(this.occupancy.replace(held.hold, undefined));
  }

  #podChanged(next: PodOutline | undefined, previous: PodOutline | undefined): void {
    this.#tell(this.occupancy.replace(previous, next));
    if (!next) return;
    this.#drop(next.metadata.uid);
    const node = next.spec?.nodeName;
    if (this.#holds.get(node)?.hold.owner === this.occupancy.ownerOf(next)) this.#drop(node);
  }

  #nodeChanged(next: Node | undefined, previous: Node | undefined): void {
    const node = nameOf(next, previous);
    this.#tell(this.occupancy.setNode(node, next));
    const { takenBy, owners } = this.occupancy.standing(node);
    if (takenBy && takenBy !== markOf(previous).takenBy && !owners.includes(takenBy))
      this.hold(node, { node, owner: takenBy }, FOREIGN_TAKE_MS);
  }

  #tell(nodes: string[]): void {
    for (const node of nodes) this.#onChange(node);
  }
}

function nameOf(next: KubeObject | undefined, previous: KubeObject | undefined): string {
  return (next ?? previous)?.metadata.name ?? '';
}

function slim({ apiVersion, kind, metadata }: KubeObject, labelKeys: string[]): KubeObject {
  const { name, uid, resourceVersion } = metadata;
  const labels = Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([key]) => labelKeys.includes(key)));
  return { apiVersion, kind, metadata: { name, uid, resourceVersion, labels } };
}

function slimNode(node: Node): Node {
  return { ...slim(node, Object.values(NodeLabel)), spec: { taints: node.spec?.taints } };
}

function slimPod(pod: PodOutline): PodOutline {
  const { name, namespace, uid, resourceVersion, ownerReferences } = pod.metadata;
  return {
    apiVersion: pod.apiVersion,
    kind: pod.kind,
    metadata: { name, namespace, uid, resourceVersion, ownerReferences: isPerNode(pod) ? ownerReferences : undefined },
    spec: { nodeName: pod.spec?.nodeName },
  };
}
