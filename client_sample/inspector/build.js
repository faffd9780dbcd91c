// This builds the inspector into static files: node build.js [FOLDER]

import { cpSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outdir = resolve(process.argv[2] ?? here('../../build/share/mobmind/inspector'));

await build({
  entryPoints: [here('src/main.ts'), here('src/styles/main.css')],
  entryNames: 'inspector',
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  banner: { js: '// Mobmind inspector (MIT). Includes FlatBuffers, by Google (Apache-2.0).' },
});
cpSync(here('static'), outdir, { recursive: true });
