// This is the shape of a cone among walls, for drawing. What a mob really sees is the server's to
// say.

import type { Vec3 } from 'mobmind-client';

import { makeWall, type Wall } from './level.js';

const TURN = 2 * Math.PI;

/** These are evenly spread rays. Angles are radians, measured as yaws are. */
export interface Fan {
  first: number;
  step: number;
  lengths: Float32Array;
}

export type Corner = [x: number, z: number];

/** This is the box of a door, a region or an obstacle. Its yaw turns it about its middle. */
export interface Box {
  min: Vec3;
  max: Vec3;
  yaw?: number;
}

export function cornersOf({ min, max, yaw = 0 }: Box): Corner[] {
  const [sin, cos] = [Math.sin((yaw / 360) * TURN), Math.cos((yaw / 360) * TURN)];
  const [halfX, halfZ] = [(max.x - min.x) / 2, (max.z - min.z) / 2];
  const offsets = [
    [-halfX, -halfZ],
    [halfX, -halfZ],
    [halfX, halfZ],
    [-halfX, halfZ],
  ];
  return offsets.map(([x, z]) => [
    min.x + halfX + x * cos + z * sin,
    min.z + halfZ + z * cos - x * sin,
  ]);
}

export function boxWalls(box: Box): Wall[] {
  return cornersOf(box).map((corner, index, all) =>
    makeWall([...corner, ...all[(index + 1) % all.length], box.min.y, box.max.y]),
  );
}

export function openFan(yaw: number, angle: number, radius: number, degreesApart: number): Fan {
  const gaps = Math.max(1, Math.ceil(angle / degreesApart));
  return {
    first: ((yaw - angle / 2) / 360) * TURN,
    step: ((angle / 360) * TURN) / gaps,
    lengths: new Float32Array(gaps + 1).fill(radius),
  };
}

/** This ends each ray at the first wall that stands at the height of the eye. */
export function cutFan({ first, step, lengths }: Fan, eye: Vec3, walls: Iterable<Wall>): void {
  for (const wall of walls) {
    if (eye.y < wall.bottom || eye.y > wall.top) continue;
    const [ax, az] = [wall.x1 - eye.x, wall.z1 - eye.z];
    const [bx, bz] = [wall.x2 - eye.x, wall.z2 - eye.z];
    const cross = az * bx - ax * bz;
    if (cross === 0) continue;

    // Only the rays between the wall's two ends need a test. They may wrap past the first ray.
    const sweep = Math.abs(Math.atan2(cross, ax * bx + az * bz));
    const start = (cross > 0 ? Math.atan2(ax, az) : Math.atan2(bx, bz)) - first;
    const wrapped = start - Math.floor(start / TURN) * TURN;
    for (let from = wrapped - TURN; from <= wrapped + TURN; from += TURN) {
      const last = Math.min(lengths.length - 1, Math.floor((from + sweep) / step + 1e-6));
      for (let ray = Math.max(0, Math.ceil(from / step - 1e-6)); ray <= last; ray++) {
        const angle = first + ray * step;
        const length = cross / (Math.cos(angle) * (bx - ax) - Math.sin(angle) * (bz - az));
        if (length >= 0 && length < lengths[ray]) lengths[ray] = length;
      }
    }
  }
}
