import { rm } from 'node:fs/promises';
import { build } from 'esbuild';

// One bundle with a chunk for each verb starts faster, and in less memory, than the thousand files it is made of.
// It lies two folders down, like the sources that read the package's own files.

await rm('dist', { recursive: true, force: true });
await build({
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
  logLevel: 'warning',
});
