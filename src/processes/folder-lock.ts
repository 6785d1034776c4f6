import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface FolderLock {
  release(): void;
}

/** Linux has socket names that are not files, and so cannot be left behind. */
const ABSTRACT = process.platform === 'linux';

/**
 * Claims an existing folder for this process, or throws if it is claimed.
 * The lock is a listening socket, because the kernel gives that up for a killed process, which a pid file does not do.
 */
export async function lockFolder(dir: string): Promise<FolderLock> {
  const digest = createHash('sha256').update(await realpath(dir));
  const name = `berth-${digest.digest('hex').slice(0, 24)}.lock`;
  const address = ABSTRACT ? `\0${name}` : join(tmpdir(), name);
  if (!ABSTRACT && !(await isListening(address))) await rm(address, { force: true });
  const server: Server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen(address), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`${dir} is in use by a running Berth process. Stop that process, or choose another folder`);
  }
  return { release: () => void server.close() };
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
