import assert from 'node:assert/strict';
import test from 'node:test';

import {
  AuthError,
  Client,
  ClosedError,
  ConnectionError,
  ProtocolError,
  VersionError,
} from 'mobmind-client';

import { connected, fakeServer } from './support/fake-server.js';
import { next, until } from './support/wait.js';

const SPAWN = { entity: 1n, subject: 'mob', body: { event: 'spawned' } };

test("a refusal is a typed error with the server's reason, and is not retried", async (t) => {
  const server = await fakeServer(t);
  const types = {
    bad_token: AuthError,
    token_expired: AuthError,
    forbidden: AuthError,
    unsupported_version: VersionError,
    unknown_world: ClosedError,
  };
  for (const [reason, type] of Object.entries(types)) {
    const client = server.client();
    const refused = assert.rejects(client.connect(), {
      name: type.name,
      reason,
      message: 'because',
    });
    (await server.accept()).close({ reason, message: 'because' });
    await refused;
    assert.equal(client.status, 'closed');
  }
});

test('a dead server is a ConnectionError, unless a later one in the list answers', async (t) => {
  const [dead, live] = [await fakeServer(t), await fakeServer(t)];
  dead.stop();
  await assert.rejects(dead.client().connect(), {
    name: 'ConnectionError',
    message: /ECONNREFUSED/,
  });
  const connecting = live.client({ server: [dead.address, live.address] }).connect();
  (await live.accept()).welcome();
  assert.equal((await connecting).status, 'connected');
});

test('a bad address is refused before anything is dialled', () => {
  for (const server of ['', 'a b', 'http://localhost:1', 'localhost:70000', 'localhost:']) {
    assert.throws(() => new Client({ server }), /is not an address/);
  }
});

test('a server that never answers times out', async (t) => {
  const server = await fakeServer(t);
  await assert.rejects(server.client({ connectTimeoutMs: 50 }).connect(), ConnectionError);
});

test('a server that speaks another protocol is a ProtocolError', async (t) => {
  const server = await fakeServer(t);
  const refused = assert.rejects(server.client().connect(), ProtocolError);
  (await server.accept()).socket.write('HTTP/1.1 400 Bad Request\r\n\r\n');
  await refused;
});

test('a server that is not ready is tried again, with a fresh token', async (t) => {
  const server = await fakeServer(t);
  let tokens = 0;
  const connecting = server.client({ token: async () => `token ${++tokens}` }).connect();
  (await server.accept()).close({ reason: 'not_ready', retry: true });
  const peer = await server.accept();
  peer.welcome();
  await connecting;
  assert.equal(peer.hello.token, 'token 2');
});

test('a redirect takes the same hello to the new address', async (t) => {
  const [first, second] = [await fakeServer(t), await fakeServer(t)];
  const connecting = first.client({ world: 'crypt', token: 'abc' }).connect();
  const sent = await first.accept();
  sent.close({ reason: 'redirect', retry: true, address: second.address });
  const arrived = await second.accept();
  arrived.welcome();
  await connecting;
  assert.deepEqual(arrived.hello, sent.hello);
});

test('the client never goes back to an older epoch', async (t) => {
  const { server, client, peer } = await connected(t);
  const welcomed = next(client, 'connected');
  peer.cut();
  (await server.accept()).welcome({ world: { name: 'crypt', epoch: 6n, tickRate: 20 } });
  (await server.accept()).welcome({ world: { name: 'crypt', epoch: 8n, tickRate: 20 } });
  assert.equal((await welcomed).world.epoch, 8n);
});

test('a ninth redirect in a row is not followed', async (t) => {
  const server = await fakeServer(t);
  const refused = assert.rejects(server.client().connect(), { reason: 'redirect' });
  for (let i = 0; i < 9; i++) {
    (await server.accept()).close({ reason: 'redirect', retry: true, address: server.address });
  }
  await refused;
});

test('a listener added right after connecting misses no event', async (t) => {
  const server = await fakeServer(t);
  const spawned = server
    .client()
    .connect()
    .then((client) => next(client, 'spawned'));
  (await server.accept()).welcome({}, { frame: 'batch', tick: 11, events: [SPAWN] });
  assert.equal((await spawned).tick, 11);
});

test('after a cut, the client resumes from its last tick and keeps its replica', async (t) => {
  const { server, client, peer } = await connected(t);
  peer.send({ frame: 'batch', tick: 11, events: [SPAWN] });
  const mob = await until(() => client.mobs.get(1n));
  peer.cut();
  const again = await server.accept();
  assert.equal(client.status, 'reconnecting');
  assert.deepEqual(again.hello.resume, { epoch: 7n, tick: 11, stream: 99n });
  assert.equal(again.hello.world, 'crypt');
  again.welcome({ resumed: true }, { frame: 'batch', tick: 12 });
  await until(() => client.tick === 12);
  assert.equal(client.mobs.get(1n), mob);
});

test('a cut in the middle of a snapshot is not resumed', async (t) => {
  const { server, client, peer } = await connected(t);
  peer.send({ frame: 'snapshot', tick: 10, events: [SPAWN] });
  await until(() => client.mobs.size === 1);
  peer.cut();
  const again = await server.accept();
  again.welcome();
  await next(client, 'synced');
  assert.deepEqual([again.hello.resume, client.mobs.size], [undefined, 0]);
});

test('a subscription that was cut off is asked for again, and then resolves', async (t) => {
  const { server, client, peer } = await connected(t);
  const subscribed = client.subscribe({
    interest: 'follow',
    player: 5n,
    radius: 20,
    kinds: ['target_found'],
  });
  const { id, kinds } = await peer.receive();
  assert.deepEqual(kinds, [2]);
  peer.cut();
  const again = await server.accept();
  assert.equal(again.hello.subscription.player, 5n);
  again.welcome({ resumed: true });
  assert.equal((await again.receive()).id, id);
  again.send({ frame: 'snapshot', tick: 10, last: true, subscription: id, stream: 100n });
  await subscribed;
});

test('a missing tick closes the client rather than leaving its replica wrong', async (t) => {
  const { client, peer } = await connected(t);
  peer.send({ frame: 'batch', tick: 12 });
  assert.ok((await next(client, 'closed')) instanceof ProtocolError);
});

test('the client answers pings, and takes a silent server for dead', async (t) => {
  const { client, peer } = await connected(t);
  peer.send({ frame: 'ping', value: 2n ** 60n });
  assert.equal((await peer.receive()).value, 2n ** 60n);
  client.close();
  assert.equal((await peer.receive()).reason, 'normal');

  const silent = await connected(t, { reconnect: false }, { heartbeatMs: 20, timeoutMs: 60 });
  assert.match((await next(silent.client, 'closed')).message, /no answer/);
  assert.equal((await silent.peer.receive()).frame, 'ping');
});

test('the client gives up on a server that stays away', async (t) => {
  const { server, client } = await connected(t, {
    reconnect: { minDelayMs: 1, giveUpAfterMs: 50 },
  });
  server.stop();
  assert.ok((await next(client, 'closed')) instanceof ConnectionError);
  await assert.rejects(client.listWorlds(), ConnectionError);
});

test('time stands still in a paused world', async (t) => {
  const { client, peer } = await connected(t);
  await until(() => client.now() === client.tick + 4);
  peer.send({ frame: 'world_status', tick: 10, paused: true });
  assert.equal(await next(client, 'paused'), true);
  assert.equal(client.now(), 10);
});
