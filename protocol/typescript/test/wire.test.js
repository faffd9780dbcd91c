import assert from 'node:assert/strict';
import test from 'node:test';

import { Client, ProtocolError, unity, unreal, yawTowards } from 'mobmind-client';
import {
  CommandBodyNames,
  decodeClientMessage,
  decodeServerMessage,
  encodeClientMessage,
  encodeServerMessage,
  FrameReader,
} from 'mobmind-client/wire';

const at = { x: 1, y: 2, z: 3 };

function roundTrip(body) {
  const frame = encodeClientMessage({ frame: 'commands', commands: [{ body }] });
  return decodeClientMessage(frame).commands[0].body;
}

test('an optional field of 0 differs from an absent one', () => {
  const zero = roundTrip({ command: 'set_player', id: 1n, at, yaw: 0, stance: 'standing' });
  assert.deepEqual([zero.yaw, zero.stance, zero.light], [0, 'standing', undefined]);
  assert.equal(roundTrip({ command: 'set_lamp', id: 1n, on: false }).on, false);
});

test("a field that is left out takes the schema's default, and 0 overrides it", () => {
  assert.equal(roundTrip({ command: 'walk', id: 1n, to: at }).speed, 3.5);
  assert.equal(roundTrip({ command: 'walk', id: 1n, to: at, speed: 0 }).speed, 0);
});

test('ids keep all 64 bits', () => {
  for (const id of [2n ** 53n + 1n, 2n ** 63n, 2n ** 64n - 1n]) {
    assert.equal(roundTrip({ command: 'remove', id }).id, id);
  }
});

test('a bad value is refused by the name of its field', () => {
  const cases = [
    [{ command: 'remove', id: -1n }, /Remove\.id must be a bigint/],
    [{ command: 'remove', id: 2n ** 64n }, /Remove\.id/],
    [{ command: 'remove', id: 2 ** 53 }, /Remove\.id/],
    [{ command: 'remove', id: '7' }, /Remove\.id/],
    [{ command: 'walk', to: [1, 2, 3] }, /Walk\.to must be a point/],
    [{ command: 'walk', to: { x: null, y: 2, z: 3 } }, /Walk\.to must be a point/],
    [{ command: 'walk', speed: NaN }, /Walk\.speed must be a finite number/],
    [{ command: 'walk', sped: 2 }, /Walk has no field "sped"/],
    [{ command: 'set_player', stance: 'prone' }, /SetPlayer\.stance must be one of standing/],
    [{ command: 'set_door', open: 1 }, /SetDoor\.open must be true or false/],
    [{ command: 'spawn', archetype: null }, /Spawn\.archetype must be a string/],
    [{ command: 'spawn', route: { stops: 3 } }, /Route\.stops must be an array/],
    [{ command: 'dance' }, /command must be one of/],
  ];
  for (const [body, message] of cases) {
    assert.throws(() => roundTrip(body), { name: 'RefusedError', refusal: 'bad_value', message });
  }
});

test('every command of the schema has its method', (t) => {
  const client = new Client();
  t.mock.method(client, 'send', ({ command }) => command);
  const methodOf = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  assert.deepEqual(
    CommandBodyNames.map((name) => client[methodOf(name)]({})),
    CommandBodyNames,
  );
});

test('a bad address is refused before anything is dialled', () => {
  for (const server of ['', 'a b', 'http://localhost:1', 'localhost:70000', 'localhost:']) {
    assert.throws(() => new Client({ server }), /is not an address/);
  }
});

test('a wss:// address without a port goes to 443, and any other to 7777', async (t) => {
  const dialled = [];
  const real = globalThis.WebSocket;
  t.after(() => (globalThis.WebSocket = real));
  globalThis.WebSocket = function (url) {
    dialled.push(url);
    throw new Error('not dialled');
  };
  for (const server of ['wss://a.test/path', 'wss://a.test:9/path', 'ws://a.test']) {
    await assert.rejects(new Client({ server }).connect(), /not dialled/);
  }
  assert.deepEqual(dialled, ['wss://a.test:443/path', 'wss://a.test:9/path', 'ws://a.test:7777/']);
});

test('frames survive being cut at any byte', () => {
  const frames = [1n, 2n, 3n].map((value) => encodeServerMessage({ frame: 'ping', value }));
  const stream = Buffer.concat(frames);
  for (let size = 1; size <= stream.length; size++) {
    const reader = new FrameReader();
    const read = [];
    for (let i = 0; i < stream.length; i += size)
      read.push(...reader.read(stream.subarray(i, i + size)));
    assert.deepEqual(read, frames);
  }
});

test('a damaged frame gives a message or a ProtocolError, and nothing else', () => {
  const body = { event: 'move_target', at, points: [at, at] };
  const frame = encodeServerMessage({ frame: 'batch', events: [{ entity: 1n, body }] });
  let refused = 0;
  for (let i = 0; i < frame.length; i++) {
    for (const byte of [0x00, 0x7f, 0xff]) {
      try {
        decodeServerMessage(frame.map((old, j) => (j === i ? byte : old)));
      } catch (error) {
        assert.ok(error instanceof ProtocolError, String(error));
        refused++;
      }
    }
  }
  assert.ok(refused > 0);
});

test("a yaw converted to an engine's axes faces the converted point", () => {
  const point = { x: 3, y: 1, z: 4 };
  const yaw = yawTowards({ x: 0, y: 0, z: 0 }, point);
  const degrees = (y, x) => ((Math.atan2(y, x) * 180) / Math.PI + 360) % 360;
  assert.deepEqual(unity.toEngine(point), { x: -3, y: 1, z: 4 });
  assert.deepEqual(unreal.toEngine(point), { x: 300, y: 400, z: 100 });
  assert.ok(Math.abs(unity.yawToEngine(yaw) - degrees(-3, 4)) < 1e-9);
  assert.ok(Math.abs(unreal.yawToEngine(yaw) - degrees(400, 300)) < 1e-9);
  for (const axes of [unity, unreal]) {
    assert.deepEqual(axes.fromEngine(axes.toEngine(point)), point);
    assert.equal(axes.yawFromEngine(axes.yawToEngine(200)), 200);
  }
});
