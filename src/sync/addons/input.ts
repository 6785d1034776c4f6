import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { listFiles, readBytes, readFileBytes, STDIN } from '../../documents/files.ts';
import { type Document, readDocuments } from '../../documents/reader.ts';
import { download, shownUrl } from './download.ts';
import { MAX_MANIFEST_BYTES, tooLarge } from './limits.ts';

/** Where a manifest is. */
export interface Input {
  /** A file, a folder with all below it, an https URL, or `-` for standard input. */
  location: string;
  /** In lower-case hex. Only for a URL. */
  sha256?: string;
}

export interface Published {
  /** For people, and free of anything private, as the set records it. */
  origin: string;
  documents: Document[];
}

export async function readPublished({ location, sha256 }: Input): Promise<Published> {
  if (isUrl(location)) return readUrl(location, sha256);
  if (sha256) throw new Error('--sha256 checks a download. Drop it, or give a URL.');
  if (location === '-') return parse(await collect(process.stdin, STDIN), STDIN);
  return { origin: basename(location), documents: await readFiles(location) };
}

export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location);
}

/** The limit is on all files of a folder together. */
async function readFiles(location: string): Promise<Document[]> {
  const documents: Document[][] = [];
  let room = MAX_MANIFEST_BYTES;
  for (const file of await listFiles(location, true)) {
    const bytes = await readFileBytes(file, room);
    room -= bytes.length;
    if (room < 0) throw tooLarge(location);
    documents.push(readDocuments(bytes, file));
  }
  return documents.flat();
}

async function readUrl(location: string, expected: string | undefined): Promise<Published> {
  if (!URL.canParse(location)) throw new Error('The URL is not valid. Write it like https://example.com/addon.yaml.');
  const url = new URL(location);
  const origin = shownUrl(url);
  const bytes = await download(url, (body) => collect(body, origin));
  const actual = createHash('sha256').update(bytes).digest('hex');
  if (expected && actual !== expected) {
    throw new Error(
      `${origin}: its SHA-256 is ${actual}, not ${expected}. If you trust it, save it and import the file.`,
    );
  }
  return parse(bytes, origin);
}

function parse(bytes: Buffer, origin: string): Published {
  return { origin, documents: readDocuments(bytes, origin) };
}

async function collect(stream: AsyncIterable<Uint8Array>, origin: string): Promise<Buffer> {
  const bytes = await readBytes(stream, MAX_MANIFEST_BYTES);
  if (bytes.length > MAX_MANIFEST_BYTES) throw tooLarge(origin);
  return bytes;
}
