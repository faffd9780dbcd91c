// This runs client_sample/backend as docs/backend-guide.md does.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { AuthError, connect } from 'mobmind-client';

import {
  ROOT,
  serve,
  temporaryFolder,
} from '../../protocol/typescript/test/support/real-server.js';
import { until } from '../../protocol/typescript/test/support/wait.js';
import { Store } from '../../client_sample/backend/dist/store.js';
import { Tokens } from '../../client_sample/backend/dist/tokens.js';

const SAMPLE = join(ROOT, 'client_sample/backend');
const SECRET = 'a secret for a test '.repeat(3);
const ALL_LOOT = ['bone', 'bone', 'key', 'sword'];

// It is removed last, since a server writes to it for as long as it runs.
const scratch = temporaryFolder({ after });

async function startBackend(t, server, database) {
  const env = { MOBMIND_SECRET: SECRET, MOBMIND_SERVER: server, DATABASE: database, PORT: '0' };
  const child = spawn(process.execPath, [join(SAMPLE, 'dist/main.js')], { env });
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  t.after(kill);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const [, url] = await until(() => {
    assert.equal(child.exitCode, null, output);
    return /listening on (\S+)\n/.exec(output);
  });
  async function post(route, body = {}, token = '') {
    const headers = { authorization: `Bearer ${token}` };
    const answer = await fetch(url + route, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    return { status: answer.status, ...(await answer.json()) };
  }
  return { url, kill, post };
}

async function start(t) {
  const folder = mkdtempSync(join(scratch, 'game-'));
  const flags = [join(SAMPLE, 'crypt.toml'), '--outcomes', '--secret', SECRET];
  flags.push('--data', join(folder, 'data'), '--cache-dir', join(folder, 'cache'));
  const server = await serve(t, flags);
  const database = join(folder, 'game.db');
  return { server, flags, database, backend: await startBackend(t, server.address, database) };
}

test('the player of the guide clears a crypt and owns its loot', async (t) => {
  const { backend } = await start(t);
  const options = { env: { BACKEND: backend.url }, timeout: 120_000 };
  const play = [join(SAMPLE, 'dist/play.js')];
  const { stdout } = await promisify(execFile)(process.execPath, play, options);
  assert.equal(stdout.match(/slain by 1000000\n/g).length, 3);
  assert.ok(stdout.endsWith(`ann owns: ${ALL_LOOT.join(', ')}\n`), stdout);
});

test('a login gives a scaled instance, a pet, and a token for nothing else', async (t) => {
  const { post } = (await start(t)).backend;
  const { server, token, player } = await post('/login', { name: 'bob', party: 'red', size: 3 });
  const view = await connect({ server, token });
  t.after(() => view.close());
  assert.deepEqual([...view.mobs.values()].map((mob) => mob.maxHealth).sort(), [180, 60, 60]);
  await assert.rejects(connect({ server, token, role: 'host' }), AuthError);
  await assert.rejects(connect({ server, token, world: 'crypt' }), AuthError);

  assert.equal((await post('/pet', {}, token)).status, 200);
  await until(() => [...view.mobs.values()].some((mob) => mob.owner === BigInt(player)));
  for (const [status, route, body, shown] of [
    [409, '/pet', {}, token],
    [409, '/cast', { x: 24, z: 4 }, token],
    [400, '/move', { x: 'far', z: 4 }, token],
    [400, '/login', { name: "'; --", party: 'red' }],
    [401, '/items', {}, 'a.b.c'],
    [404, '/cheat', {}, token],
  ]) {
    assert.equal((await post(route, body, shown)).status, status, route);
  }
});

test('loot is kept once when the backend dies before it acknowledges', async (t) => {
  const { server, flags, database, backend } = await start(t);
  const { token, player } = await backend.post('/login', { name: 'cat', party: 'blue' });
  await backend.kill();

  const hostToken = await new Tokens(SECRET).forBackend();
  const options = { server: server.address, token: hostToken, role: 'host' };
  const host = await connect({ ...options, world: 'crypt-blue', reconnect: false });
  t.after(() => host.close());
  for (const target of host.mobs.keys()) {
    await host.damage({ target, source: BigInt(player), amount: 1000 });
  }
  const outcomes = await until(async () => {
    const waiting = await host.readOutcomes();
    return waiting.length === ALL_LOOT.length && waiting;
  });
  // This is as far as a backend had got with the first two.
  new Store(database).keep(outcomes.slice(0, 2));
  await server.stop();

  const { address } = await serve(t, flags);
  const { post } = await startBackend(t, address, database);
  const lobby = await connect({ ...options, server: address, lobby: true });
  t.after(() => lobby.close());
  await until(async () => (await lobby.readOutcomes({ wait: 0 })).length === 0);
  assert.deepEqual((await post('/items', {}, token)).items, ALL_LOOT);
});

test("the guide's code is the sample's", () => {
  const squeeze = (text) => text.replace(/\s+/g, ' ').trim();
  const read = (...path) => readFileSync(join(...path), 'utf8');
  const files = readdirSync(join(SAMPLE, 'src')).map((file) => squeeze(read(SAMPLE, 'src', file)));
  const blocks = [...read(ROOT, 'docs/backend-guide.md').matchAll(/^```ts\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  for (const [, block] of blocks) {
    assert.ok(
      files.some((file) => file.includes(squeeze(block))),
      block,
    );
  }
});
