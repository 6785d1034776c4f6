import { basename, extname } from 'node:path';
import { namespaceName } from '../../api/definition.ts';
import { CANAL } from './canal.ts';
import { type Input, isUrl } from './input.ts';

/** What `import NAME LOCATION`, `import LOCATION` and `import canal` mean. */
export function nameAndInput(first: string, second: string | undefined, sha256?: string): Input & { name: string } {
  if (second !== undefined) return { name: checkedName(first), location: second, sha256 };
  if (first === CANAL.name) return { ...CANAL, ...(sha256 && { sha256 }) };
  const path = isUrl(first) && URL.canParse(first) ? new URL(first).pathname : first;
  const name = basename(path, extname(path))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  if (!isName(name)) throw new Error('Give the addon a name: berth addon import NAME FILE');
  return { name, location: first, sha256 };
}

/** The name ends a label's key, which allows no more than a namespace's name does. */
function isName(name: string): boolean {
  return namespaceName.safeParse(name).success;
}

function checkedName(name: string): string {
  if (isName(name)) return name;
  throw new Error(
    'The name comes first, and has up to 63 lower-case letters, digits and "-": berth addon import NAME FILE',
  );
}
