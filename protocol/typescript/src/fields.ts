// This is what the generated converters call. The FlatBuffers runtime wraps or drops a value of the
// wrong type in silence, so every value is checked on its way out.

import type { Builder, ByteBuffer } from 'flatbuffers';

import { ProtocolError, RefusedError } from './errors.js';
import { Vec3 as WireVec3 } from './generated/accessors.js';
import type { Vec3 } from './space.js';

/** These are a table's fields, of which `Keys` may not be left out. */
export type With<Fields, Keys extends keyof Fields> = Fields & Required<Pick<Fields, Keys>>;

const VEC3_BYTES = 12;
const FLOAT_BYTES = 4;

export function maybe<T, R>(value: T | null, read: (value: T) => R): R | undefined {
  return value === null ? undefined : read(value);
}

export function readVec3(value: WireVec3 | null): Vec3 {
  return value ? { x: value.x(), y: value.y(), z: value.z() } : { x: 0, y: 0, z: 0 };
}

export function readList<T>(
  table: { bb: ByteBuffer | null },
  length: number,
  read: (index: number) => T,
): T[] {
  if (length < 0 || length > (table.bb?.capacity() ?? 0)) {
    throw new ProtocolError('a list is longer than its frame');
  }
  const items: T[] = [];
  for (let index = 0; index < length; index++) items.push(read(index));
  return items;
}

function refuse(where: string, wanted: string): never {
  throw new RefusedError('bad_value', `${where} must be ${wanted}`);
}

/** Plain JavaScript may also pass a number, as long as it is exact. */
export function id(value: bigint | number, where: string): bigint {
  const whole = Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof whole === 'bigint' && BigInt.asUintN(64, whole) === whole) return whole;
  return refuse(where, 'a bigint from 0 to 2^64 - 1');
}

export function count(value: number, least: number, most: number, where: string): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  return refuse(where, `a whole number from ${least} to ${most}`);
}

export function number(value: number, where: string): number {
  return Number.isFinite(value) ? value : refuse(where, 'a finite number');
}

export function boolean(value: boolean, where: string): boolean {
  return typeof value === 'boolean' ? value : refuse(where, 'true or false');
}

export function string(value: string, where: string): string {
  return typeof value === 'string' ? value : refuse(where, 'a string');
}

export function list<T>(value: readonly T[], where: string): readonly T[] {
  return Array.isArray(value) ? (value as readonly T[]) : refuse(where, 'an array');
}

export function choice(value: string, names: readonly string[], where: string): number {
  const index = names.indexOf(value);
  return index >= 0 ? index : refuse(where, `one of ${names.join(', ')}`);
}

export function onlyKeys(value: unknown, keys: readonly string[], where: string): void {
  if (typeof value !== 'object' || value === null) refuse(where, 'an object');
  const stranger = Object.keys(value).find((key) => !keys.includes(key));
  if (stranger !== undefined) {
    throw new RefusedError('bad_value', `${where} has no field "${stranger}"`);
  }
}

export function writeVec3(builder: Builder, value: Vec3 | null, where: string): number {
  if (!value || ![value.x, value.y, value.z].every(Number.isFinite)) {
    refuse(where, 'a point with finite x, y and z');
  }
  return WireVec3.createVec3(builder, value.x, value.y, value.z);
}

export function writeVec3s(builder: Builder, points: readonly Vec3[], where: string): number {
  builder.startVector(VEC3_BYTES, points.length, FLOAT_BYTES);
  for (let index = points.length - 1; index >= 0; index--) writeVec3(builder, points[index], where);
  return builder.endVector();
}
