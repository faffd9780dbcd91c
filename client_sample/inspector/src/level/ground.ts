// This keeps the inspector's player on the ground. The server takes a host's word for where a
// player is.

import type { Vec3 } from 'mobmind-client';

import type { Level, Patch } from './level.js';
import { around } from './plan-index.js';
import type { Box } from './sight.js';

// This bridges the cracks that rounding leaves between patches.
const SLACK_METRES = 0.02;
const CLIMB_METRES = 1;
const STRIDE_METRES = 0.1;
const SLIDE_RADIANS = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];

function nearestOnEdge(a: Vec3, b: Vec3, x: number, z: number): Vec3 {
  const [dx, dz] = [b.x - a.x, b.z - a.z];
  const along = ((x - a.x) * dx + (z - a.z) * dz) / (dx * dx + dz * dz || 1);
  const share = Math.max(0, Math.min(1, along));
  return { x: a.x + dx * share, y: a.y + (b.y - a.y) * share, z: a.z + dz * share };
}

function nearestOnPatch({ corners }: Patch, x: number, z: number): Vec3 {
  const side = (a: Vec3, b: Vec3) => (b.x - a.x) * (z - a.z) - (b.z - a.z) * (x - a.x);
  const [a] = corners;
  for (let i = 1; i + 1 < corners.length; i++) {
    const [b, c] = [corners[i], corners[i + 1]];
    const [u, v, w] = [side(b, c), side(c, a), side(a, b)];
    if (u >= 0 && v >= 0 && w >= 0 && u + v + w > 0) {
      return { x, y: (a.y * u + b.y * v + c.y * w) / (u + v + w), z };
    }
  }
  const gap = (point: Vec3) => Math.hypot(point.x - x, point.z - z);
  return corners
    .map((corner, i) => nearestOnEdge(corner, corners[(i + 1) % corners.length], x, z))
    .reduce((best, point) => (gap(point) < gap(best) ? point : best));
}

/**
 * This is the walkable point nearest to `near` within `reach` on the plan, among the allowed
 * heights.
 */
export function findGround(
  level: Level,
  near: Vec3,
  reach: number,
  allows: (height: number, patch: Patch) => boolean,
): Vec3 | undefined {
  let best: Vec3 | undefined;
  let bestCost = Infinity;
  for (const patch of level.patches.touching(around(near.x, near.z, reach))) {
    const point = nearestOnPatch(patch, near.x, near.z);
    const gap = Math.hypot(point.x - near.x, point.z - near.z);
    // Height only decides between places that lie above one another.
    const cost = gap + Math.abs(point.y - near.y) / 1000;
    if (gap <= reach && cost < bestCost && allows(point.y, patch)) [best, bestCost] = [point, cost];
  }
  return best;
}

/** This is how far a point is from a box on the plan. A box on another floor is infinitely far. */
export function distanceToBox({ min, max, yaw = 0 }: Box, { x, y, z }: Vec3): number {
  if (y < min.y - CLIMB_METRES || y >= max.y) return Infinity;
  const [sin, cos] = [Math.sin((yaw * Math.PI) / 180), Math.cos((yaw * Math.PI) / 180)];
  const [dx, dz] = [x - (min.x + max.x) / 2, z - (min.z + max.z) / 2];
  return Math.hypot(
    Math.max(0, Math.abs(dx * cos - dz * sin) - (max.x - min.x) / 2),
    Math.max(0, Math.abs(dx * sin + dz * cos) - (max.z - min.z) / 2),
  );
}

function stride(level: Level, closed: Box[], from: Vec3, heading: number, metres: number): Vec3 {
  for (const turn of SLIDE_RADIANS) {
    const length = metres * Math.cos(turn);
    const x = from.x + Math.sin(heading + turn) * length;
    const z = from.z + Math.cos(heading + turn) * length;
    const climbable = (y: number) => Math.abs(y - from.y) <= CLIMB_METRES;
    const to = findGround(level, { x, y: from.y, z }, SLACK_METRES, climbable);
    if (!to) continue;
    // One who is caught in a closing door may still walk out of it.
    const stops = (box: Box) =>
      distanceToBox(box, to) < Math.min(level.agentRadius, distanceToBox(box, from));
    if (!closed.some(stops)) return to;
  }
  return from;
}

/** This is where a walk towards `yaw` ends, sliding along walls, obstacles and closed doors. */
export function walk(
  level: Level,
  boxes: readonly (Box & { open?: boolean })[],
  from: Vec3,
  yaw: number,
  metres: number,
): Vec3 {
  const closed = boxes.filter((box) => !box.open);
  const strides = Math.ceil(metres / STRIDE_METRES);
  let at = from;
  for (let i = 0; i < strides; i++) {
    at = stride(level, closed, at, (yaw * Math.PI) / 180, metres / strides);
  }
  return at;
}
