import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { readBytes, STDIN } from '../../documents/files.ts';
import { Meter } from '../../documents/limits.ts';
import { type Document, readDocumentFiles, readDocuments } from '../../documents/reader.ts';
import { download, shownUrl } from './download.ts';
import { ADDON_LIMITS } from './limits.ts';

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
  const documents = await readDocumentFiles([location], { recursive: true, meter: new Meter(ADDON_LIMITS) });
  return { origin: basename(location), documents };
}

export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location);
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
  return { origin, documents: readDocuments(bytes, origin, { meter: new Meter(ADDON_LIMITS) }) };
}

async function collect(stream: AsyncIterable<Uint8Array>, origin: string): Promise<Buffer> {
  const bytes = await readBytes(stream, ADDON_LIMITS.bytes);
  new Meter(ADDON_LIMITS).add('bytes', bytes.length, origin);
  return bytes;
}
