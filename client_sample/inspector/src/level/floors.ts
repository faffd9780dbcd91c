/**
 * This is a storey: the height of most of its ground, and the band of heights that belong to it.
 */
export interface Floor {
  height: number;
  bottom: number;
  top: number;
}

const BIN_METRES = 0.25;
const LEAST_APART_METRES = 2;
const LEAST_SHARE = 0.02;
// The last steps of a stair belong to the floor that they lead to.
const BELOW_METRES = 0.75;

/**
 * These are the heights at which much of the ground lies, lowest first. Their bands cover every
 * height.
 */
export function findFloors(ground: readonly { height: number; area: number }[]): Floor[] {
  const areas = new Map<number, number>();
  let total = 0;
  for (const { height, area } of ground) {
    const bin = Math.round(height / BIN_METRES) * BIN_METRES + 0;
    areas.set(bin, (areas.get(bin) ?? 0) + area);
    total += area;
  }

  const heights: number[] = [];
  for (const [height, area] of [...areas].sort((a, b) => b[1] - a[1])) {
    const apart = heights.every((other) => Math.abs(other - height) >= LEAST_APART_METRES);
    if (heights.length === 0 || (apart && area >= total * LEAST_SHARE)) heights.push(height);
  }

  heights.sort((a, b) => a - b);
  return heights.map((height, i) => ({
    height,
    bottom: i === 0 ? -Infinity : height - BELOW_METRES,
    top: (heights.at(i + 1) ?? Infinity) - BELOW_METRES,
  }));
}

export function floorAt(floors: readonly Floor[], height: number): Floor | undefined {
  return floors.find(({ top }) => height < top);
}

/** This is a height within the floor that a lamp lights, which for a ceiling lamp is the lower. */
export function floorHeightOfLamp(height: number): number {
  return height - BELOW_METRES + BIN_METRES / 2;
}
