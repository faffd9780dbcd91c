// An outline also has faces inside solid rock, such as every grid line of a thick wall.

import type { Level, Patch, Wall } from './level.js';

/** This is a part of a wall, in metres from its first end. */
export type Span = [from: number, to: number];

// The navmesh may stop this much further from a wall than the agent's radius.
const SLACK_METRES = 0.3;

interface Line {
  x: number;
  z: number;
  dx: number;
  dz: number;
}

function spanInside({ corners }: Patch, { x, z, dx, dz }: Line, length: number): Span {
  let [from, to] = [0, length];
  corners.forEach((a, i) => {
    const b = corners[(i + 1) % corners.length];
    const inside = (b.x - a.x) * (z - a.z) - (b.z - a.z) * (x - a.x);
    const inward = (b.x - a.x) * dz - (b.z - a.z) * dx;
    if (inward > 0) from = Math.max(from, -inside / inward);
    else if (inward < 0) to = Math.min(to, -inside / inward);
    else if (inside < 0) to = -1;
  });
  return [from, to];
}

/** These are the parts of a wall that have walkable ground beside them, in order. */
export function exposedSpans({ patches, agentRadius }: Level, wall: Wall): Span[] {
  const length = Math.hypot(wall.x2 - wall.x1, wall.z2 - wall.z1);
  const [dx, dz] = [(wall.x2 - wall.x1) / length, (wall.z2 - wall.z1) / length];
  const gap = agentRadius + SLACK_METRES;
  const sides = [gap, -gap].map((out) => ({
    x: wall.x1 + dz * out,
    z: wall.z1 - dx * out,
    dx,
    dz,
  }));
  const near = {
    minX: wall.minX - gap,
    minZ: wall.minZ - gap,
    maxX: wall.maxX + gap,
    maxZ: wall.maxZ + gap,
  };
  const spans = [...patches.touching(near)]
    .filter(({ height }) => height < wall.top - SLACK_METRES)
    .flatMap((patch) => sides.map((side) => spanInside(patch, side, length)))
    .filter(([from, to]) => from < to)
    .sort((a, b) => a[0] - b[0]);

  const joined: Span[] = [];
  for (const [from, to] of spans) {
    // The ground also stops short of the corners.
    const span: Span = [Math.max(0, from - agentRadius), Math.min(length, to + agentRadius)];
    const last = joined.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else joined.push(span);
  }
  return joined;
}
