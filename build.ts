import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

// One bundle with a chunk for each verb starts faster, and in less memory, than the thousand files it is made of.
// It lies two folders down, like the sources that read the package's own files.

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['src/cli/main.ts'],
  outdir: 'dist/cli',
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  // Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'linked',
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

// The bundle is a copy of other people's packages, whose licences ask that their notices go with it.
const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const notices = await Promise.all([...packages].sort().map(noticeOf));
await writeFile('dist/THIRD-PARTY-NOTICES.txt', notices.join('\n\n'));

async function noticeOf(dir: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(`${dir}/${file}`, 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json')) as Record<string, string>;
  const files = (await readdir(dir)).filter((file) => /^(licen[cs]e|notice|copying|copyright)/i.test(file));
  return [`===== ${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join('\n\n');
}
