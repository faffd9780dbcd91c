import type { Entity } from 'mobmind-client';

const FIRST_SPAWNED_ID = 2n ** 52n;

/** The server numbers the mobs that it spawns from 2^52, which is too long to read: `s12`. */
export function shortId(id: bigint): string {
  const spawned = id >= FIRST_SPAWNED_ID && id < 2n * FIRST_SPAWNED_ID;
  return spawned ? `s${id - FIRST_SPAWNED_ID}` : String(id);
}

export function withShortIds(text: string): string {
  return text.replace(/\b\d{16}\b/g, (digits) => shortId(BigInt(digits)));
}

export function nameOf(entity: Entity): string {
  return `${entity.kind === 'player' ? 'player' : entity.archetype} ${shortId(entity.id)}`;
}

export function spaced(name: string): string {
  return name.replaceAll('_', ' ');
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const NUMBERS = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

export function figure(value: number): string {
  return NUMBERS.format(value);
}

export function duration(ms: number): string {
  return ms < 1 ? `${Math.round(ms * 1000)} µs` : `${figure(ms)} ms`;
}

/** This is a world's time, as `12:03.4`. */
export function clockTime(seconds: number): string {
  const tenths = Math.floor(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, '0')}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
