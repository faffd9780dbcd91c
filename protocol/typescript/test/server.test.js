// These tests run against build/bin/mobmind.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectTcp, createServer } from 'node:net';
import { join } from 'node:path';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { AuthError, connect, ConnectionError } from 'mobmind-client';

import { secret, serve, temporaryFolder } from './support/real-server.js';
import { next, until } from './support/wait.js';

const ROOM = fileURLToPath(new URL('support/room.toml', import.meta.url));
const IN_SIGHT = { x: 5.5, y: 0, z: 2.5 };
const PLAYER = 2n ** 63n + 5n;

async function client(t, options) {
  const made = await connect(options);
  t.after(() => made.close());
  return made;
}

/** This forwards to a port. While `deaf`, it drops what the server sends. */
async function proxy(t, port) {
  const sockets = [];
  const state = { deaf: false, cut: () => sockets.splice(0).forEach((socket) => socket.destroy()) };
  const listener = createServer((near) => {
    const far = connectTcp(port, '127.0.0.1');
    sockets.push(near, far);
    for (const socket of [near, far]) socket.on('error', () => socket.destroy());
    near.pipe(far);
    far.on('data', (bytes) => state.deaf || near.write(bytes));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    listener.close();
    state.cut();
  });
  return Object.assign(state, { address: `127.0.0.1:${listener.address().port}` });
}

test('a host shows a player to a mob, and every query agrees', async (t) => {
  const { address } = await serve(t, [ROOM, '--stepped']);
  const host = await client(t, { server: address, role: 'host' });
  const found = next(host.mobs.get(1n), 'found');
  await Promise.all([host.setPlayer({ id: PLAYER, at: IN_SIGHT }), host.step(6)]);

  assert.equal((await found).target, PLAYER);
  assert.deepEqual((await host.sight(1n)).visible, [PLAYER]);
  assert.deepEqual(await host.nearbyEnemies(PLAYER), [1n]);
  assert.equal((await host.why(1n)).state, 'combat');
  assert.equal((await host.path(IN_SIGHT, { ...IN_SIGHT, x: 9.5 })).status, 'complete');
  assert.equal(await host.lineOfSight({ ...IN_SIGHT, y: 1 }, { x: 5.5, y: 1, z: -3 }), false);
  assert.equal((await host.randomPoints({ count: 3 })).length, 3);
  await assert.rejects(host.why(99n), { refusal: 'unknown_id' });
});

test('a command whose result was lost in a cut is applied once', async (t) => {
  const { address, port } = await serve(t, [ROOM]);
  const link = await proxy(t, port);
  const observer = await client(t, { server: address });
  const host = await client(t, { server: link.address, role: 'host' });

  link.deaf = true;
  const damaged = host.damage({ target: 1n, amount: 30 });
  await until(() => observer.mobs.get(1n).health === 70);
  link.cut();
  link.deaf = false;
  await damaged;
  await host.damage({ target: 1n, amount: 5 });
  assert.equal(host.mobs.get(1n).health, 65);
});

test('a world is made and destroyed from the lobby', async (t) => {
  const { address } = await serve(t, [ROOM]);
  const lobby = await client(t, { server: address, role: 'host', lobby: true });
  await lobby.createWorld({ name: 'second', templateName: 'room' });
  assert.deepEqual((await lobby.listWorlds()).worlds.map(({ name }) => name).sort(), [
    'room',
    'second',
  ]);
  const closed = next(await client(t, { server: address, world: 'second' }), 'closed');
  await lobby.destroyWorld('second');
  assert.equal((await closed).reason, 'world_destroyed');
});

test('TLS needs a trusted certificate, and a secret needs a token', async (t) => {
  const folder = temporaryFolder(t);
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-out', cert, '-keyout', key], {
    stdio: 'pipe',
  });
  const { flags, mint } = secret(t);
  const { address: server } = await serve(t, [
    ROOM,
    ...flags,
    '--tls-cert',
    cert,
    '--tls-key',
    key,
  ]);
  const tls = { ca: readFileSync(cert, 'utf8') };
  const token = mint('--role', 'observer', '--world', 'room');

  await assert.rejects(connect({ server, tls: true, token }), ConnectionError);
  await assert.rejects(connect({ server, tls, token: 'wrong' }), AuthError);
  await assert.rejects(connect({ server, tls, token, role: 'host' }), { reason: 'forbidden' });
  assert.equal((await client(t, { server, tls, token })).mobs.size, 1);
});
