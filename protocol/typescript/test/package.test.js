import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';

import { ROOT, serve, temporaryFolder } from './support/real-server.js';

// The settings of the `npm test` that runs this would point the inner npm at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(local_prefix|workspace)/.test(name),
  ),
);

const TYPED_USE = `
import { connect, type Entity } from 'mobmind-client';
const client = await connect({ role: 'host' });
client.on('added', (mob: Entity) => mob.on('found', ({ target }) => target + 1n));
// @ts-expect-error: a player needs a place
await client.setPlayer({ id: 1n });
// @ts-expect-error: a lost target has no amount
client.on('target_lost', (event) => event.amount);
`;

test('the package, installed into an empty folder, runs its examples and has types', async (t) => {
  const [packed, project] = [temporaryFolder(t), temporaryFolder(t)];
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });
  // The runtime is packed too, so that the test needs no network.
  for (const source of ['protocol/typescript', 'node_modules/flatbuffers']) {
    run('npm', 'pack', '--ignore-scripts', '--pack-destination', packed, join(ROOT, source));
  }
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  run(
    'npm',
    'install',
    '--offline',
    '--no-audit',
    ...readdirSync(packed).map((name) => join(packed, name)),
  );
  for (const name of ['follow.js', 'host.js']) {
    copyFileSync(join(project, 'node_modules/mobmind-client/examples', name), join(project, name));
  }

  const { address } = await serve(t, [join(ROOT, 'protocol/typescript/test/support/room.toml')]);
  assert.match(
    run(process.execPath, 'follow.js', address, '0.1'),
    /^1 mobs in room\n1n idle \{ x: 2\.5/,
  );
  assert.match(
    run(process.execPath, 'host.js', address),
    /found 9000001 by sight\nghoul 1 is in state combat/,
  );

  writeFileSync(join(project, 'use.ts'), TYPED_USE);
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict'];
  assert.equal(
    run(process.execPath, ...tsc, '--module', 'nodenext', '--skipDefaultLibCheck', 'use.ts'),
    '',
  );
});
