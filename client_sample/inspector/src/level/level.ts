import type { Vec3 } from 'mobmind-client';

import type { Span } from './faces.js';
import { findFloors, type Floor } from './floors.js';
import { PlanIndex, type Bounds } from './plan-index.js';

/** This is the body of `GET /worlds/NAME/level`. */
export interface Outline {
  version: number;
  min: number[];
  max: number[];
  agent_radius: number;
  truncated: boolean;
  islands: number[];
  polygons: { island: number; points: number[] }[];
  walls: number[][];
}

/** This is a convex piece of walkable ground. Its corners always go the same way round. */
export interface Patch extends Bounds {
  corners: Vec3[];
  height: number;
  area: number;
  /** This is part of a scrap of ground that is cut off from the rest, such as the top of a wall. */
  stray: boolean;
}

export interface Wall extends Bounds {
  x1: number;
  z1: number;
  x2: number;
  z2: number;
  bottom: number;
  top: number;
  /** This is worked out when the wall is first drawn. */
  exposed?: Span[];
}

// An island is stray below this share of the largest one's area.
const STRAY_SHARE = 0.02;

export function makeWall([x1, z1, x2, z2, bottom, top]: number[]): Wall {
  const [minX, maxX] = [Math.min(x1, x2), Math.max(x1, x2)];
  const [minZ, maxZ] = [Math.min(z1, z2), Math.max(z1, z2)];
  return { x1, z1, x2, z2, bottom, top, minX, minZ, maxX, maxZ };
}

function makePatch(points: number[], stray: boolean): Patch {
  const corners: Vec3[] = [];
  for (let i = 0; i + 2 < points.length; i += 3) {
    corners.push({ x: points[i], y: points[i + 1], z: points[i + 2] });
  }
  const signedArea = corners.reduce((sum, a, i) => {
    const b = corners[(i + 1) % corners.length];
    return sum + (a.x * b.z - b.x * a.z) / 2;
  }, 0);
  if (signedArea < 0) corners.reverse();
  const xs = corners.map(({ x }) => x);
  const zs = corners.map(({ z }) => z);
  return {
    corners,
    height: corners.reduce((sum, { y }) => sum + y, 0) / corners.length,
    area: Math.abs(signedArea),
    stray,
    minX: Math.min(...xs),
    minZ: Math.min(...zs),
    maxX: Math.max(...xs),
    maxZ: Math.max(...zs),
  };
}

export class Level {
  readonly bounds: Bounds;
  readonly agentRadius: number;
  readonly truncated: boolean;
  readonly floors: Floor[];
  readonly patches: PlanIndex<Patch>;
  readonly walls: PlanIndex<Wall>;

  constructor(outline: Outline) {
    const { min, max, islands } = outline;
    const patches = outline.polygons
      .map(({ island, points }) => makePatch(points, islands[island] < islands[0] * STRAY_SHARE))
      .filter(({ area }) => area > 0);
    this.bounds = { minX: min[0], minZ: min[2], maxX: max[0], maxZ: max[2] };
    this.agentRadius = outline.agent_radius;
    this.truncated = outline.truncated;
    this.floors = findFloors(patches.filter(({ stray }) => !stray));
    this.patches = new PlanIndex(patches, this.bounds);
    this.walls = new PlanIndex(outline.walls.map(makeWall), this.bounds);
  }
}
