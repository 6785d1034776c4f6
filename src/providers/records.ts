import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Cluster } from '../api/cluster.ts';
import { FORMER_UID } from '../api/deletion.ts';
import { keyOf } from '../api/meta.ts';
import { replaceFile } from '../documents/writer.ts';

const FILE = 'cluster.json';

const record = z.object({
  /** The key of the Cluster. */
  cluster: z.string(),
  /** Each uid that it has had. A restore gives it a new one. */
  uids: z.array(z.string()),
  /** Berth made the cluster, and so may delete it. */
  created: z.boolean(),
});
export type ClusterRecord = z.output<typeof record>;

/** Whose each cluster on this machine is, in a folder for each. The platform cannot say: its etcd may be restored. */
export class Records {
  constructor(private readonly dir: string) {}

  async names(): Promise<string[]> {
    const entries = await readdir(this.dir, { withFileTypes: true }).catch(ifAbsent([]));
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  }

  /** A damaged record counts as none, which never leads to a deletion. */
  async read(name: string): Promise<ClusterRecord | undefined> {
    const text = await readFile(join(this.dir, name, FILE), 'utf8').catch(ifAbsent(''));
    try {
      return record.parse(JSON.parse(text));
    } catch {
      return undefined;
    }
  }

  /** Makes it this Cluster's, and keeps the uids under which that had it before. */
  async write(name: string, cluster: Cluster, created: boolean): Promise<void> {
    const known = await this.read(name);
    const earlier = known && belongsTo(known, cluster) ? known.uids : [];
    const { uid = '', annotations } = cluster.metadata;
    const uids = [...new Set([...earlier, annotations?.[FORMER_UID] ?? uid, uid])];
    const next: ClusterRecord = { cluster: keyOf(cluster.metadata), uids, created };
    await mkdir(join(this.dir, name), { recursive: true, mode: 0o700 });
    await replaceFile(join(this.dir, name, FILE), JSON.stringify(next), 0o600);
  }

  /** With all else that is in its folder. */
  async remove(name: string): Promise<void> {
    await rm(join(this.dir, name), { recursive: true, force: true });
  }
}

/** The name must agree too, so that a copy of a restored Cluster does not take the original's data. */
export function belongsTo({ cluster, uids }: ClusterRecord, { metadata }: Cluster): boolean {
  const own = [metadata.uid, metadata.annotations?.[FORMER_UID]];
  return cluster === keyOf(metadata) && uids.some((uid) => own.includes(uid));
}

function ifAbsent<T>(value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code !== 'ENOENT') throw error;
    return value;
  };
}
