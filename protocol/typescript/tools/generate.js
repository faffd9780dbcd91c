// Fills src/generated from the schema: flatc's accessors, and plain types on top of them.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { emit } from './emit.js';
import { readSchema } from './schema.js';

const schema = fileURLToPath(new URL('../../schema/mobmind.fbs', import.meta.url));
const output = fileURLToPath(new URL('../src/generated', import.meta.url));

function flatc(...flags) {
  try {
    execFileSync(process.env.FLATC ?? 'flatc', [...flags, '-o', output, schema]);
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    console.error('flatc was not found. Install flatbuffers-compiler, or set FLATC to its path.');
    process.exit(2);
  }
}

// Versions of flatc differ in their index, and older ones leave out the extensions that Node needs.
function indexAccessors() {
  const folder = join(output, 'mobmind/wire');
  let index = '';
  for (const name of readdirSync(folder)) {
    const source = readFileSync(join(folder, name), 'utf8');
    writeFileSync(join(folder, name), source.replace(/(from '\.[^']*)(?<!\.js)'/g, "$1.js'"));
    index += `export * from './mobmind/wire/${name.replace(/\.ts$/, '.js')}';\n`;
  }
  for (const name of readdirSync(output).filter((each) => each.endsWith('.ts'))) {
    rmSync(join(output, name));
  }
  writeFileSync(join(output, 'accessors.ts'), index);
}

rmSync(output, { recursive: true, force: true });
flatc('--ts', '--gen-all');
flatc('--jsonschema');
indexAccessors();

const description = join(output, 'mobmind.schema.json');
const model = readSchema(JSON.parse(readFileSync(description, 'utf8')));
writeFileSync(join(output, 'messages.ts'), emit(model));
rmSync(description);
