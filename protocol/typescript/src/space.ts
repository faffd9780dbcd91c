/** Space is in metres and right-handed, with Y up. A yaw of 0 degrees faces +Z and 90 faces +X. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export function distance(a: Vec3, b: Vec3): number {
  const dx = b.x - a.x;
  const dy = b.y - a.y;
  const dz = b.z - a.z;
  return Math.sqrt(dx * dx + dy * dy + dz * dz);
}

/** This is the same angle, from 0 up to but not including 360. */
export function wrapYaw(yaw: number): number {
  return yaw >= 0 && yaw < 360 ? yaw : ((yaw % 360) + 360) % 360;
}

/** This is the yaw that faces from one point to another. */
export function yawTowards(from: Vec3, to: Vec3): number {
  return wrapYaw((Math.atan2(to.x - from.x, to.z - from.z) * 180) / Math.PI);
}

/** This turns the shorter way, by at most `most` degrees. */
export function turnTowards(from: number, to: number, most: number): number {
  const ahead = wrapYaw(to - from);
  const delta = ahead > 180 ? ahead - 360 : ahead;
  return wrapYaw(from + Math.min(most, Math.max(-most, delta)));
}

/** This converts between Mobmind's space and an engine's. */
export interface Axes {
  toEngine(point: Vec3): Vec3;
  fromEngine(point: Vec3): Vec3;
  yawToEngine(yaw: number): number;
  yawFromEngine(yaw: number): number;
}

const mirrorX = ({ x, y, z }: Vec3): Vec3 => ({ x: 0 - x, y, z });
const mirrorYaw = (yaw: number): number => wrapYaw(0 - yaw);

/**
 * Unity is left-handed with Y up, in metres. X is mirrored, as Unity does when it imports an OBJ or
 * a glTF.
 */
export const unity: Axes = {
  toEngine: mirrorX,
  fromEngine: mirrorX,
  yawToEngine: mirrorYaw,
  yawFromEngine: mirrorYaw,
};

/**
 * Unreal is left-handed with Z up, in centimetres. Y and Z are swapped, as Unreal does when it
 * imports a glTF.
 */
export const unreal: Axes = {
  toEngine: ({ x, y, z }) => ({ x: x * 100, y: z * 100, z: y * 100 }),
  fromEngine: ({ x, y, z }) => ({ x: x / 100, y: z / 100, z: y / 100 }),
  yawToEngine: (yaw) => wrapYaw(90 - yaw),
  yawFromEngine: (yaw) => wrapYaw(90 - yaw),
};
