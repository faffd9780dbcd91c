import assert from 'node:assert/strict';
import test from 'node:test';

import { Replica } from 'mobmind-client';
import {
  decodeServerMessage,
  encodeServerMessage,
  EventBodyNames,
  MobStateNames,
} from 'mobmind-client/wire';

const point = (x, z) => ({ x, y: 0, z });
const mob = (body) => ({ entity: 1n, subject: 'mob', body });
const player = (body) => ({ entity: 2n, subject: 'player', body });
const decoded = (message) => decodeServerMessage(encodeServerMessage(message));
const apply = (replica, tick, ...events) =>
  replica.applyBatch(decoded({ frame: 'batch', tick, events }));

/** A mob at the origin that faces +Z and turns 90 degrees a second, which is 20 ticks. */
function withMob() {
  const replica = new Replica();
  const profile = { archetype: 'ghoul', turnRate: 90, sightRadius: 3, sightAngle: 90, health: 50 };
  apply(replica, 0, mob({ event: 'spawned', ...profile }));
  return [replica, replica.mobs.get(1n)];
}

const corner = {
  event: 'move_target',
  at: point(0, 0),
  points: [point(4, 0), point(4, 4)],
  speed: 2,
};

test('a mob follows its path at its speed, and stays at the end', () => {
  const [replica, ghoul] = withMob();
  apply(replica, 100, mob(corner));
  const places = [90, 110, 140, 160, 999].map((tick) => ghoul.positionAt(tick));
  assert.deepEqual(places, [point(0, 0), point(1, 0), point(4, 0), point(4, 2), point(4, 4)]);
});

test('a mob turns towards each leg at its turn rate, and keeps its yaw on arrival', () => {
  const [replica, ghoul] = withMob();
  apply(replica, 100, mob(corner));
  assert.deepEqual(
    [110, 140, 150].map((tick) => ghoul.yawAt(tick)),
    [45, 90, 45],
  );
  apply(replica, 150, mob({ event: 'arrived', at: point(4, 1) }));
  assert.deepEqual([ghoul.positionAt(999), ghoul.yawAt(999)], [point(4, 1), 45]);
});

test('a turn goes the shorter way, and goes on while the mob strafes', () => {
  const [replica, ghoul] = withMob();
  apply(replica, 0, mob({ event: 'turned', from: 10, yaw: 280 }));
  assert.equal(ghoul.yawAt(10), 325);
  apply(replica, 10, mob({ ...corner, strafing: true, yaw: 325 }));
  assert.deepEqual([ghoul.positionAt(30), ghoul.yawAt(30)], [point(2, 0), 280]);
});

test('only a report moves a mob whose path is advice', () => {
  const [replica, ghoul] = withMob();
  apply(replica, 1, mob({ ...corner, advisory: true }));
  assert.deepEqual(ghoul.positionAt(50), point(0, 0));
  apply(replica, 2, mob({ event: 'placed', at: point(1, 1), yaw: 30 }));
  assert.deepEqual([ghoul.positionAt(50), ghoul.motion.points.length], [point(1, 1), 2]);
  apply(replica, 3, mob({ event: 'arrived', at: point(4, 4) }));
  assert.deepEqual([ghoul.positionAt(50), ghoul.motion], [point(1, 1), undefined]);
});

test('a mob that enters on its way is where it would have been', () => {
  const replica = new Replica();
  const { at, points, speed } = corner;
  const state = {
    at: point(1, 0),
    motion: { at, points, speed },
    motionStart: 100,
    state: 'return',
  };
  apply(replica, 110, mob({ event: 'entered', ...state }));
  assert.deepEqual(replica.mobs.get(1n).positionAt(160), point(4, 2));
  assert.equal(replica.mobs.get(1n).state, 'return');
});

test("a mob's callbacks come in order, after its target is set, until they are removed", () => {
  const [replica, ghoul] = withMob();
  const calls = [];
  const stops = ['changed', 'found', 'lost'].map((name) =>
    ghoul.on(name, () => calls.push([name, ghoul.target])),
  );
  const cycle = ['target_changed', 'target_found', 'target_lost'].map((event) =>
    mob({ event, target: 2n }),
  );
  apply(replica, 1, ...cycle);
  for (const stop of stops) stop();
  apply(replica, 2, ...cycle);
  assert.deepEqual(calls, [
    ['changed', 2n],
    ['found', 2n],
    ['lost', 0n],
  ]);
});

test('leaving the interest, or a reset, removes a mob and is not a lost target', () => {
  const ends = [
    (replica) => apply(replica, 2, mob({ event: 'left' })),
    (replica) => replica.applySnapshot(decoded({ frame: 'snapshot', tick: 9, reset: true })),
  ];
  for (const end of ends) {
    const [replica, ghoul] = withMob();
    const calls = [];
    apply(replica, 1, mob({ event: 'target_found', target: 2n }));
    ghoul.on('lost', () => calls.push('lost'));
    replica.on('removed', (entity) => calls.push(entity.id));
    end(replica);
    assert.deepEqual([calls, replica.mobs.size], [[1n], 0]);
  }
});

test('a renewed effect keeps its place in the list', () => {
  const [replica, ghoul] = withMob();
  const effect = (name, value) => mob({ event: 'effect', effect: name, value });
  apply(replica, 1, effect('limp', true), effect('bleed', true), effect('limp', true));
  assert.deepEqual(ghoul.effects, ['limp', 'bleed']);
  apply(replica, 2, effect('limp', false));
  assert.deepEqual(ghoul.effects, ['bleed']);
});

test('a player dies and is revived', () => {
  const replica = new Replica();
  apply(
    replica,
    1,
    player({ event: 'player_joined', health: 9 }),
    player({ event: 'player_died' }),
  );
  const hero = replica.players.get(2n);
  assert.deepEqual([hero.state, hero.health], ['dead', 0]);
  apply(replica, 2, player({ event: 'revived', health: 5 }));
  assert.deepEqual([hero.state, hero.health], ['idle', 5]);
});

test('doors, lamps and things each have their own ids', () => {
  const replica = new Replica();
  const fixtures = [{ event: 'door' }, { event: 'lamp' }, { event: 'thing', present: true }];
  const sizes = () => [replica.doors.size, replica.lamps.size, replica.things.size];
  apply(replica, 1, ...fixtures.map((body) => ({ body: { ...body, id: 1n } })));
  apply(replica, 2, { body: { event: 'fixture_left', kind: 'lamp', id: 1n } });
  assert.deepEqual(sizes(), [1, 0, 1]);
  apply(replica, 3, { body: { event: 'thing', id: 1n, present: false } });
  assert.deepEqual(sizes(), [1, 0, 0]);
});

/** Finds the one byte in which two frames differ, and gives it a value from a later schema. */
function fromTheFuture(first, second, value) {
  const [frame, other] = [first, second].map((events) =>
    encodeServerMessage({ frame: 'batch', tick: 1, events }),
  );
  return decodeServerMessage(frame.map((byte, i) => (byte === other[i] ? byte : value)));
}

test('an event of an unknown kind is skipped, and the rest of its batch is applied', () => {
  const [replica, ghoul] = withMob();
  const seen = [];
  const events = (event) => [mob({ event, value: true }), mob({ event: 'damaged', health: 7 })];
  replica.on('event', ({ event }) => seen.push(event));
  replica.applyBatch(
    fromTheFuture(events('detected'), events('aggression'), EventBodyNames.length + 1),
  );
  assert.deepEqual([seen, ghoul.health, ghoul.detected], [['damaged'], 7, false]);
});

test('an unknown enum value reads as unknown', () => {
  const [replica, ghoul] = withMob();
  const events = (state) => [mob({ event: 'state_changed', state })];
  replica.applyBatch(fromTheFuture(events('patrol'), events('flee'), MobStateNames.length));
  assert.equal(ghoul.state, 'unknown');
});

test('a listener that throws is reported later, and does not cut the batch short', (t) => {
  const [replica, ghoul] = withMob();
  const later = t.mock.method(globalThis, 'queueMicrotask', () => undefined);
  replica.on('detected', () => assert.fail('from the listener'));
  apply(replica, 1, mob({ event: 'detected' }), mob({ event: 'damaged', health: 7 }));
  later.mock.restore();
  assert.equal(ghoul.health, 7);
  assert.throws(later.mock.calls[0]?.arguments[0], /from the listener/);
});
