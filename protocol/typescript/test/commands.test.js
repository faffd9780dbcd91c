import assert from 'node:assert/strict';
import test from 'node:test';

import { ConnectionError, OutcomeUnknownError } from 'mobmind-client';
import { CommandBodyNames } from 'mobmind-client/wire';

import { connected, WORLD } from './support/fake-server.js';

const HOST = { role: 'host' };
const numbers = ({ commands }) => commands.map(({ sequence }) => sequence);
const applied = (...sequences) => ({
  frame: 'results',
  results: sequences.map((sequence) => ({ sequence })),
});
const unanswered = (promise) => void promise.catch(() => undefined);

test('every command of the schema has its method', async (t) => {
  const { client, peer } = await connected(t, HOST);
  for (const name of CommandBodyNames) {
    unanswered(client[name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())]({}));
  }
  assert.deepEqual(
    (await peer.receive()).commands.map(({ body }) => body.command),
    CommandBodyNames,
  );
});

test('each command gets its own result, and a bad one is refused alone', async (t) => {
  const { client, peer } = await connected(t, HOST, { lastSequence: 40n });
  const results = Promise.allSettled([
    client.spawn({ archetype: 'imp' }),
    client.remove({ id: -1n }),
    client.remove({ id: 3n }),
  ]);
  assert.deepEqual(numbers(await peer.receive()), [41n, 42n]);
  const refusal = { sequence: 42n, refusal: 'unknown_id', message: 'no entity 3' };
  peer.send({ frame: 'results', results: [refusal, { sequence: 41n, id: 2n ** 52n }] });
  const [spawned, bad, unknown] = await results;
  assert.equal(spawned.value.id, 2n ** 52n);
  assert.equal(bad.reason.refusal, 'bad_value');
  assert.deepEqual([unknown.reason.refusal, unknown.reason.message], ['unknown_id', 'no entity 3']);
});

test('a command holds the values of the moment that it was given', async (t) => {
  const { client, peer } = await connected(t, HOST);
  const at = { x: 1, y: 0, z: 0 };
  unanswered(client.makeNoise({ at }));
  at.x = 2;
  assert.equal((await peer.receive()).commands[0].body.at.x, 1);
});

test('a step goes out between the commands before it and those after', async (t) => {
  const { client, peer } = await connected(t, HOST);
  [client.remove({ id: 1n }), client.step(), client.remove({ id: 2n })].forEach(unanswered);
  const frames = [await peer.receive(), await peer.receive(), await peer.receive()];
  assert.deepEqual(
    frames.map(({ frame }) => frame),
    ['commands', 'request', 'commands'],
  );
});

test("no frame is over the server's limit", async (t) => {
  const { client, peer } = await connected(t, HOST, { maxFrameBytes: 400 });
  const huge = client.spawn({ archetype: 'x'.repeat(400) });
  for (let id = 1n; id <= 50n; id++) unanswered(client.remove({ id }));
  await assert.rejects(huge, { refusal: 'limit' });
  for (let count = 0; count < 50;) {
    const { bytes, commands } = await peer.receive();
    assert.ok(bytes <= 400);
    count += commands.length;
  }
});

test('after a cut, only the commands without a result go again, under their old numbers', async (t) => {
  const { server, client, peer } = await connected(t, HOST);
  const [first, second] = [client.remove({ id: 1n }), client.remove({ id: 2n })];
  await peer.receive();
  peer.send(applied(1n));
  await first;
  peer.cut();

  const again = await server.accept();
  const third = client.remove({ id: 3n });
  assert.equal(again.hello.host, 'host-1');
  again.welcome({ resumed: true, hostKnown: true, lastSequence: 2n });
  assert.deepEqual(numbers(await again.receive()), [2n, 3n]);
  again.send(applied(1n, 2n, 3n));
  await Promise.all([second, third]);
});

test('a world that has forgotten the host gets no command twice', async (t) => {
  const { server, client, peer } = await connected(t, HOST);
  const lost = assert.rejects(client.remove({ id: 1n }), OutcomeUnknownError);
  await peer.receive();
  peer.cut();
  const again = await server.accept();
  unanswered(client.remove({ id: 2n }));
  again.welcome({ hostKnown: false });
  await lost;
  assert.deepEqual(numbers(await again.receive()), [2n]);
});

test('a journalling server that restarts gets again what it had applied but lost', async (t) => {
  const { server, client, peer } = await connected(t, HOST, { journalled: true });
  const all = Promise.all([1n, 2n, 3n].map((id) => client.remove({ id })));
  await peer.receive();
  peer.send({ ...applied(1n, 2n, 3n), durable: 1n });
  await all;
  peer.cut();
  const again = await server.accept();
  again.welcome({
    world: { ...WORLD, epoch: 8n },
    journalled: true,
    hostKnown: true,
    lastSequence: 2n,
  });
  assert.deepEqual(numbers(await again.receive()), [3n]);
});

test('a request fails with its connection', async (t) => {
  const { client, peer } = await connected(t);
  const failed = assert.rejects(client.why(1n), ConnectionError);
  await peer.receive();
  peer.cut();
  await failed;
});

test("an observer's command is refused without costing it the connection", async (t) => {
  const { client } = await connected(t);
  await assert.rejects(client.remove({ id: 1n }), { refusal: 'forbidden' });
  assert.equal(client.status, 'connected');
});
