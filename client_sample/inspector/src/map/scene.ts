import type { Entity, Vec3 } from 'mobmind-client';

import { floorHeightOfLamp } from '../level/floors.js';
import { RATE_COLOURS, stateColour } from '../palette.js';
import type { View } from '../view.js';
import type { Pointed, Watch } from '../world/watch.js';
import type { Camera } from './camera.js';

/** This is how much is drawn of each mob: everything, its shape and facing, or a dot. */
export type Detail = 'full' | 'shapes' | 'dots';

const MOST_IN_FULL = 200;
const MOST_AS_SHAPES = 1500;
const LEAST_SCALE_IN_FULL = 4;
const LEAST_SCALE_AS_SHAPES = 1.5;
// Detail comes back only well below a limit, so that it does not flicker there.
const RETURN_SHARE = 0.85;
// A mob just out of view still shows part of its cone.
const MARGIN_PIXELS = 80;
const PICK_PIXELS = 14;
const CLOCK_EASE_SECONDS = 0.15;
const PLAYER_EASE_SECONDS = 0.06;
const TELEPORT_METRES = 5;

/** This is an entity as one frame shows it. */
export interface Sprite {
  entity: Entity;
  at: Vec3;
  x: number;
  y: number;
  colour: string;
}

export function chooseDetail(mobs: number, scale: number, before: Detail): Detail {
  const fits = (most: number, has: boolean) => mobs <= most * (has ? 1 : RETURN_SHARE);
  if (scale >= LEAST_SCALE_IN_FULL && fits(MOST_IN_FULL, before === 'full')) return 'full';
  const near = scale >= LEAST_SCALE_AS_SHAPES || mobs <= MOST_IN_FULL;
  return near && fits(MOST_AS_SHAPES, before !== 'dots') ? 'shapes' : 'dots';
}

export const easing = (seconds: number, easeSeconds: number) =>
  1 - Math.exp(-seconds / easeSeconds);

/** This is where everything in view is at one moment. */
export class Scene {
  /** This time is in ticks. It follows the client's clock, without the jitter of the network. */
  time: number;
  detail: Detail = 'full';
  readonly mobs: Sprite[] = [];
  readonly players: Sprite[] = [];
  readonly mobsByColour = new Map<string, Sprite[]>();

  // These are reused, so that a frame of 10,000 mobs makes no garbage.
  readonly #pool: Sprite[] = [];
  readonly #playersAt = new WeakMap<Entity, Vec3>();

  constructor(
    readonly watch: Watch,
    readonly camera: Camera,
    readonly view: View,
  ) {
    this.time = watch.replica.now();
  }

  advance(seconds: number): void {
    this.watch.advance(seconds);
    const { replica, running, past } = this.watch;
    if (running) this.time += seconds * replica.tickRate;
    const lag = replica.now() - this.time;
    // The past has no network between it and the screen, so its clock needs no easing.
    const lost = past !== undefined || Math.abs(lag) > replica.tickRate / 4;
    this.time += lost ? lag : lag * easing(seconds, CLOCK_EASE_SECONDS);
    for (const player of replica.players.values()) this.#easePlayer(player, seconds);
  }

  /** This finds what is in view. Call it once the camera is in place. */
  layOut(): void {
    const { replica } = this.watch;
    this.mobs.length = this.players.length = 0;
    for (const group of this.mobsByColour.values()) group.length = 0;
    for (const mob of replica.mobs.values()) {
      const sprite = this.#place(mob, this.mobs);
      if (!sprite) continue;
      const group = this.mobsByColour.get(sprite.colour);
      if (group) group.push(sprite);
      else this.mobsByColour.set(sprite.colour, [sprite]);
    }
    for (const player of replica.players.values()) this.#place(player, this.players);
    this.detail = chooseDetail(this.mobs.length, this.camera.scale, this.detail);
  }

  positionOf(entity: Entity, into: Vec3 = { x: 0, y: 0, z: 0 }): Vec3 {
    if (entity.kind === 'mob') return entity.positionAt(this.time, into);
    const { avatar } = this.watch;
    const at = entity.id === avatar?.id ? avatar.at : (this.#playersAt.get(entity) ?? entity.at);
    return Object.assign(into, at);
  }

  yawOf(entity: Entity): number {
    const { avatar } = this.watch;
    return entity.id === avatar?.id ? avatar.yaw : entity.yawAt(this.time);
  }

  /** This is the yaw of its cone. No event tells of a sweep, which is a function of time. */
  gazeOf(mob: Entity): number {
    const isBusy = (mob.target !== 0n || mob.state === 'search') && mob.turnRate > 0;
    if (isBusy || mob.sweepPeriod <= 0) return this.yawOf(mob);
    const turns = this.time / (mob.sweepPeriod * this.watch.replica.tickRate) + 0.25;
    return this.yawOf(mob) + ((1 - 4 * Math.abs((turns % 1) - 0.5)) * mob.sweepAngle) / 2;
  }

  /** This is the radius of its mark in pixels. */
  sizeOf(entity: Entity): number {
    const least = this.detail === 'full' || entity.kind === 'player' ? 5.5 : 3.2;
    return Math.max(least, Math.max(0.4, entity.radius) * this.camera.scale);
  }

  /** This works for an entity that is held and on the floor that is shown, in view or not. */
  spriteOf(entity: Entity | undefined): Sprite | undefined {
    if (!entity || !this.watch.holds(entity)) return undefined;
    const at = this.positionOf(entity);
    if (!this.view.shows(at.y)) return undefined;
    const [x, y] = [this.camera.screenX(at.x), this.camera.screenY(at.z)];
    return { entity, at, x, y, colour: this.#colourOf(entity) };
  }

  inView(x: number, y: number, margin = MARGIN_PIXELS): boolean {
    const { width, height } = this.camera;
    return x > -margin && y > -margin && x < width + margin && y < height + margin;
  }

  pick(x: number, y: number): Pointed {
    const { camera, view, watch } = this;
    let entity: Entity | undefined;
    let nearest = Math.max(PICK_PIXELS, camera.scale * 0.6) ** 2;
    for (const sprites of [this.players, this.mobs]) {
      for (const sprite of sprites) {
        const gap = (sprite.x - x) ** 2 + (sprite.y - y) ** 2;
        if (gap < nearest) [entity, nearest] = [sprite.entity, gap];
      }
    }
    if (entity) return { entity };

    const touches = (min: Vec3, max: Vec3, height = min.y) =>
      view.shows(height) &&
      Math.max(camera.screenX(min.x) - x, x - camera.screenX(max.x)) < PICK_PIXELS / 2 &&
      Math.max(camera.screenY(min.z) - y, y - camera.screenY(max.z)) < PICK_PIXELS / 2;
    const { doors, lamps, things } = watch.replica;
    const door = [...doors.values()].find(({ min, max }) => touches(min, max));
    const thing = [...things.values()].find(({ at }) => touches(at, at));
    const lamp = [...lamps.values()].find(({ at }) => touches(at, at, floorHeightOfLamp(at.y)));
    return door ? { door } : { thing, lamp: view.layers.has('lamps') ? lamp : undefined };
  }

  #colourOf(entity: Entity): string {
    const byRate = this.view.colourBy === 'rate' && entity.kind === 'mob';
    return byRate ? RATE_COLOURS[entity.rate] : stateColour(entity);
  }

  #place(entity: Entity, among: Sprite[]): Sprite | undefined {
    const slot = this.mobs.length + this.players.length;
    this.#pool[slot] ??= { entity, at: { x: 0, y: 0, z: 0 }, x: 0, y: 0, colour: '' };
    const sprite = this.#pool[slot];
    const at = this.positionOf(entity, sprite.at);
    sprite.x = this.camera.screenX(at.x);
    sprite.y = this.camera.screenY(at.z);

    if (!this.inView(sprite.x, sprite.y, MARGIN_PIXELS) || !this.view.shows(at.y)) {
      return undefined;
    }
    sprite.entity = entity;
    sprite.colour = this.#colourOf(entity);
    among.push(sprite);
    return sprite;
  }

  // A player jumps from one report to the next.
  #easePlayer(player: Entity, seconds: number): void {
    const shown = this.#playersAt.get(player);
    const { at } = player;
    if (!shown || Math.hypot(at.x - shown.x, at.z - shown.z) > TELEPORT_METRES) {
      this.#playersAt.set(player, { ...at });
      return;
    }
    const share = easing(seconds, PLAYER_EASE_SECONDS);
    shown.x += (at.x - shown.x) * share;
    shown.y = at.y;
    shown.z += (at.z - shown.z) * share;
  }
}
