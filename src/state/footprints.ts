import { AccessRequests } from '../api/access-request.ts';
import { ClusterRequests } from '../api/cluster-request.ts';
import type { Kind, KubeObject } from '../api/meta.ts';
import type { Problem } from '../api/problems.ts';
import { weightOf } from '../api/size.ts';
import { Counts } from '../landscape/counts.ts';
import type { Cache } from '../runtime/cache.ts';
import { slim } from '../runtime/store.ts';

const KINDS: readonly Kind[] = [ClusterRequests, AccessRequests];

/** Some 30,000 ordinary requests. */
const MAX_MIB = 64;
const ORDINARY_BYTES = 8192;

/** Every replica keeps all requests in memory, so what one namespace may store of them is limited. */
export class Footprints {
  readonly #bytes = new Counts();

  constructor(cache: Cache, signal: AbortSignal) {
    for (const kind of KINDS) {
      cache.watch(kind, signal, ({ object, next, previous }) =>
        this.#bytes.add(object.metadata.namespace, growth(previous, next)),
      );
    }
  }

  /** A namespace that is full can still label, finalize and delete what it has. */
  excessOf(kind: Kind, object: KubeObject, before: KubeObject | undefined): Problem | undefined {
    const { namespace = '' } = object.metadata;
    if (!KINDS.includes(kind) || (this.#bytes.get(namespace) ?? 0) < MAX_MIB * 2 ** 20) return undefined;
    if (before && weightOf(slim(object)) <= Math.max(weightOf(slim(before)), ORDINARY_BYTES)) return undefined;
    const message = `the ClusterRequests and AccessRequests of namespace ${namespace} take ${MAX_MIB} MiB, which is their limit. Delete some`;
    return { path: [], message };
  }
}

function growth(before: KubeObject | undefined, after: KubeObject | undefined): number {
  return (after ? weightOf(after) : 0) - (before ? weightOf(before) : 0);
}
