import { resolve } from 'node:path';
import type { Cluster } from '../api/cluster.ts';
import { FORMER_UID } from '../api/deletion.ts';
import { keyOf } from '../api/meta.ts';
import type { Leftover } from './driver.ts';
import { belongsTo, Records } from './records.ts';

const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The folders of local clusters. Each is named by its Cluster's first uid, so a new one of that name finds none. */
export class LocalData {
  readonly #records: Records;

  constructor(
    private readonly dir: string,
    private readonly clusters: () => Cluster[],
  ) {
    this.#records = new Records(dir);
  }

  /** Whether it was restored, and its data is not here. Starting it would pass an empty cluster off as the old one. */
  async isMissing(cluster: Cluster): Promise<boolean> {
    return cluster.metadata.annotations?.[FORMER_UID] !== undefined && (await this.#find(cluster)) === undefined;
  }

  /** The folder of an earlier Cluster of this name, for one that has none. An empty cluster would pass for that one. */
  async predecessorOf(cluster: Cluster): Promise<{ path: string; uid?: string } | undefined> {
    if (await this.#find(cluster)) return undefined;
    for (const name of await this.#names()) {
      const record = await this.#records.read(name);
      if (record?.cluster === keyOf(cluster.metadata))
        return { path: resolve(this.dir, name), uid: record.uids.at(-1) };
    }
    return undefined;
  }

  /** The path of the Cluster's folder, which is made if it has none. */
  async open(cluster: Cluster): Promise<string> {
    const name = (await this.#find(cluster)) ?? cluster.metadata.uid ?? '';
    await this.#records.write(name, cluster, true);
    return resolve(this.dir, name);
  }

  async erase(cluster: Cluster): Promise<void> {
    const name = await this.#find(cluster);
    if (name) await this.#records.remove(name);
  }

  async leftovers(): Promise<Leftover[]> {
    const leftovers: Leftover[] = [];
    for (const name of await this.#names()) {
      const record = await this.#records.read(name);
      const isOwner = (cluster: Cluster): boolean =>
        cluster.metadata.uid === name || (record !== undefined && belongsTo(record, cluster));
      if (this.clusters().some(isOwner)) continue;
      const advice = `To run it again, create that Cluster with the annotation ${FORMER_UID}=${record?.uids.at(-1) ?? name}. To give it up, delete the folder.`;
      leftovers.push({ cluster: record?.cluster, what: `The folder ${resolve(this.dir, name)}`, advice });
    }
    return leftovers;
  }

  async #find(cluster: Cluster): Promise<string | undefined> {
    const names = await this.#names();
    const { uid = '', annotations } = cluster.metadata;
    if (names.includes(uid)) return uid;
    for (const name of names) {
      const record = await this.#records.read(name);
      const isFree = (): boolean => !this.clusters().some(({ metadata }) => metadata.uid === name);
      if (record ? belongsTo(record, cluster) : name === annotations?.[FORMER_UID] && isFree()) return name;
    }
    return undefined;
  }

  async #names(): Promise<string[]> {
    return (await this.#records.names()).filter((name) => UID.test(name));
  }
}
