import { z } from 'zod';
import type { Kind, KubeObject } from '../api/meta.ts';
import type { KubeClient } from './client.ts';
import { ignoring } from './errors.ts';
import type { CallOptions } from './transport.ts';

const resourceList = z.object({
  resources: z.array(
    z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean(), verbs: z.array(z.string()).nullish() }),
  ),
});

const group = z.object({ versions: z.array(z.object({ groupVersion: z.string() })) });

type Head = Pick<KubeObject, 'apiVersion' | 'kind'>;

export class UnknownKind extends Error {}

/** Finds where a kind lives. It asks about one group version at a time, so a broken API harms only its own kinds. */
export class Discovery {
  readonly #kinds = new Map<string, Kind[]>();

  constructor(private readonly client: KubeClient) {}

  /** A kind that is not known is asked for again, since its CRD may be new. */
  async kindOf({ apiVersion, kind }: Head, options: CallOptions = {}): Promise<Kind> {
    const find = (): Kind | undefined => this.#kinds.get(apiVersion)?.find((known) => known.kind === kind);
    if (!find()) this.#kinds.set(apiVersion, await this.kindsIn(apiVersion, options));
    const found = find();
    if (!found) throw new UnknownKind(`The cluster serves no kind ${kind} in ${apiVersion}`);
    return found;
  }

  /** Asks afresh, and takes any version of the group. Undefined means that no object of the kind can exist. */
  async servedKindOf({ apiVersion, kind }: Head, options: CallOptions = {}): Promise<Kind | undefined> {
    const servedIn = async (version: string): Promise<Kind | undefined> =>
      (await this.kindsIn(version, options)).find((served) => served.kind === kind);
    const same = await servedIn(apiVersion);
    if (same || !apiVersion.includes('/')) return same;
    const answer = await this.#get(['apis', ...apiVersion.split('/', 1)], options);
    for (const { groupVersion } of group.parse(answer ?? { versions: [] }).versions) {
      const other = await servedIn(groupVersion);
      if (other) return other;
    }
    return undefined;
  }

  /** Asks afresh for the kinds of one group version that allow all of `needed`. */
  async kindsIn(apiVersion: string, options: CallOptions, needed: string[] = []): Promise<Kind[]> {
    const answer = await this.#get([apiVersion.includes('/') ? 'apis' : 'api', ...apiVersion.split('/')], options);
    return resourceList
      .parse(answer ?? { resources: [] })
      .resources.filter(({ name, verbs }) => !name.includes('/') && needed.every((verb) => verbs?.includes(verb)))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
  }

  #get(segments: string[], options: CallOptions): Promise<unknown> {
    return this.client.request('GET', `/${segments.map(encodeURIComponent).join('/')}`, options).catch(ignoring(404));
  }
}
