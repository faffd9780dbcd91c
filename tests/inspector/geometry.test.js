import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import test from 'node:test';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

const MODULES = [
  'level/level',
  'level/faces',
  'level/floors',
  'level/ground',
  'level/sight',
  'map/camera',
  'map/scene',
  'words',
  'world/cues',
];
const { outputFiles } = await build({
  stdin: {
    contents: MODULES.map((name) => `export * from './${name}.ts';`).join('\n'),
    resolveDir: fileURLToPath(new URL('../../client_sample/inspector/src', import.meta.url)),
  },
  bundle: true,
  write: false,
  format: 'esm',
});
const inspector = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
const {
  Camera,
  chooseDetail,
  clockTime,
  cornersOf,
  Cues,
  cutFan,
  distanceToBox,
  exposedSpans,
  findFloors,
  Level,
  makeWall,
  openFan,
  shortId,
  walk,
} = inspector;

function near(actual, expected, within = 0.11) {
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not near ${expected}`);
}

const strip = (x1, y1, x2, y2) => ({
  island: 0,
  points: [x1, y1, 0, x1, y1, 4, x2, y2, 4, x2, y2, 0],
});
// A room from x = 0 to 10, a ramp up to 16, and a gallery above the room.
const level = new Level({
  min: [0, 0, 0],
  max: [16, 3, 4],
  agent_radius: 0.25,
  islands: [100],
  walls: [],
  polygons: [strip(0, 0, 10, 0), strip(10, 0, 16, 3), strip(0, 3, 9, 3)],
});
const start = { x: 2, y: 0, z: 2 };

test('a walk stays under a gallery, climbs a ramp, and ends with the ground', () => {
  near(walk(level, [], start, 90, 5).y, 0);
  near(walk(level, [], start, 90, 11).y, 1.5);
  near(walk(level, [], start, 90, 50).x, 16);
});

test('a walk slides along a wall', () => {
  const end = walk(level, [], start, 45, 8);
  near(end.z, 4);
  assert.ok(end.x > 7);
});

test('only a closed door on the same floor stops a walk, and one caught in it can leave', () => {
  const door = { open: false, min: { x: 5, y: 0, z: 0 }, max: { x: 5.1, y: 2.5, z: 4 } };
  near(walk(level, [door], start, 90, 6).x, 4.7);
  near(walk(level, [{ ...door, open: true }], start, 90, 6).x, 8);
  near(walk(level, [door], { ...start, y: 3 }, 90, 6).x, 8);
  near(walk(level, [door], { ...start, x: 5.05 }, 90, 2).x, 7.05);
});

test('a turned obstacle stops a walk where it is drawn', () => {
  const wall = { min: { x: 0, y: 0, z: 1.9 }, max: { x: 10, y: 2, z: 2.1 }, yaw: 90 };
  near(walk(level, [wall], { ...start, z: 1 }, 90, 6).x, 4.65);
  for (const [x, z] of cornersOf({ ...wall, yaw: 30 })) {
    near(distanceToBox({ ...wall, yaw: 30 }, { x, y: 0, z }), 0, 1e-6);
  }
});

test('a stair is not a floor, and the floors share out every height', () => {
  const steps = [1, 2, 3].map((height) => ({ height, area: 1 }));
  assert.deepEqual(findFloors([{ height: 4, area: 60 }, ...steps, { height: 0, area: 90 }]), [
    { height: 0, bottom: -Infinity, top: 3.25 },
    { height: 4, bottom: 3.25, top: Infinity },
  ]);
});

test('a wall is exposed only where ground lies beside it', () => {
  const alongZ = (z) => exposedSpans(level, makeWall([-4, z, 30, z, 0, 3]));
  assert.deepEqual(
    [alongZ(-0.25), alongZ(4.25), alongZ(-1.25)],
    [[[3.75, 20.25]], [[3.75, 20.25]], []],
  );
});

test('a cone ends at the walls of a room, whichever way it faces and they run', () => {
  const sides = [
    [-2, -2, 2, -2],
    [2, 2, 2, -2],
    [2, 2, -2, 2],
    [-2, -2, -2, 2],
  ];
  const walls = sides.map((ends) => makeWall([...ends, 0, 3]));
  for (const angle of [30, 200, 360]) {
    for (let yaw = 0; yaw < 360; yaw += 15) {
      const fan = openFan(yaw, angle, 10, 5);
      cutFan(fan, { x: 0, y: 1.6, z: 0 }, walls);
      fan.lengths.forEach((length, ray) => {
        const heading = fan.first + ray * fan.step;
        near(length, 2 / Math.max(Math.abs(Math.sin(heading)), Math.abs(Math.cos(heading))), 1e-4);
      });
    }
  }
});

test('a cone passes over a low wall, and is not cut by one behind it', () => {
  const fan = openFan(0, 90, 10, 45);
  cutFan(
    fan,
    { x: 0, y: 1.6, z: 0 },
    [
      [-5, 2, 5, 2, 0, 1],
      [-5, -2, 5, -2, 0, 3],
    ].map(makeWall),
  );
  assert.deepEqual([...fan.lengths], [10, 10, 10]);
});

test('zooming keeps the place under the pointer', () => {
  const camera = Object.assign(new Camera(), { x: 5, z: 9, width: 800, height: 600 });
  const before = [camera.worldX(100), camera.worldZ(50)];
  camera.zoom(3, 100, 50);
  near(camera.worldX(100), before[0], 1e-9);
  near(camera.worldZ(50), before[1], 1e-9);
});

test('detail falls as the crowd grows, and does not flicker at a limit', () => {
  assert.deepEqual(
    [200, 201, 10_000].map((mobs) => chooseDetail(mobs, 10, 'full')),
    ['full', 'shapes', 'dots'],
  );
  assert.deepEqual(
    [199, 150].map((mobs) => chooseDetail(mobs, 10, 'shapes')),
    ['shapes', 'full'],
  );
});

test('only the ids of spawned mobs are shortened', () => {
  assert.deepEqual([7n, 2n ** 52n + 12n, 2n ** 53n].map(shortId), ['7', 's12', '9007199254740992']);
});

test('a time never shows 60 seconds', () => {
  assert.deepEqual([0, 59.99, 723.45].map(clockTime), ['0:00.0', '0:59.9', '12:03.4']);
});

test('the arc of a glimpse fades, though no event says so', () => {
  const mob = { target: 0n };
  const replica = Object.assign(new EventEmitter(), { tickRate: 20, entity: () => mob });
  const cues = new Cues(replica);
  replica.emit('awareness', { event: 'awareness', tick: 100, value: 0.8 });
  assert.deepEqual([cues.awarenessOf(mob, 105), cues.awarenessOf(mob, 160)], [0.8, 0]);
});
