import { z } from 'zod';
import type { Kind, KubeObject } from '../api/meta.ts';
import type { KubeClient } from './client.ts';
import { isNotFound } from './errors.ts';

const resourceList = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

export class UnknownKind extends Error {}

/** Finds where a kind lives. It asks about one group version at a time, so a broken API harms only its own kinds. */
export class Discovery {
  readonly #kinds = new Map<string, Kind[]>();

  constructor(private readonly client: KubeClient) {}

  /** A kind that is not known is asked for again, since its CRD may be new. */
  async kindOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): Promise<Kind> {
    const find = (): Kind | undefined => this.#kinds.get(apiVersion)?.find((known) => known.kind === kind);
    if (!find()) this.#kinds.set(apiVersion, await this.#read(apiVersion));
    const found = find();
    if (!found) throw new UnknownKind(`The cluster serves no kind ${kind} in ${apiVersion}`);
    return found;
  }

  async #read(apiVersion: string): Promise<Kind[]> {
    const segments = apiVersion.split('/').map(encodeURIComponent);
    const answer = await this.client
      .request('GET', `/${segments.length > 1 ? 'apis' : 'api'}/${segments.join('/')}`)
      .catch((error: unknown) => {
        if (!isNotFound(error)) throw error;
        return { resources: [] };
      });
    return resourceList
      .parse(answer)
      .resources.filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
  }
}
