import {
  distance,
  RefusedError,
  yawTowards,
  type Client,
  type Door,
  type Entity,
  type Vec3,
} from 'mobmind-client';

import { distanceToBox, walk } from '../level/ground.js';
import type { Level } from '../level/level.js';
import { nearestMobs } from './explainer.js';

const RUN_SPEED = 4.5;
const SNEAK_SPEED = 1.8;
const HEALTH = 500;
const BLOW = { damage: 20, cooldownSeconds: 0.4 };
const REACH_METRES = 3;
const THROW_METRES = 6;
const EYE_METRES = 1.6;
const STILL: Vec3 = { x: 0, y: 0, z: 0 };

/** This is what the keys ask for: a direction on the plan, of any length. */
export interface Steering {
  x: number;
  z: number;
  sneaking: boolean;
}

function freeId(client: Client): bigint {
  // The id is random, so that two people who start at once are unlikely to pick the same.
  let id = 9000n + BigInt(Math.floor(Math.random() * 1000));
  while (client.entity(id)) id++;
  return id;
}

const eyes = ({ x, y, z }: Vec3): Vec3 => ({ x, y: y + EYE_METRES, z });

/** This is the player that the user walks. The inspector is its host. */
export class Avatar {
  readonly id: bigint;
  yaw = 0;
  sneaking = false;

  #velocity = STILL;
  #changed = false;
  #nextBlowTick = 0;
  /** This is what is left of a knockback, during which the keys do nothing. */
  #push = { yaw: 0, metres: 0, speed: 0 };
  readonly #stops: (() => void)[];

  constructor(
    private readonly client: Client,
    private readonly level: Level,
    public at: Vec3,
    private readonly tell: (message: string) => void,
  ) {
    this.id = freeId(client);
    this.#send(HEALTH);
    this.#stops = [
      client.on('batch', () => {
        if (this.#changed) this.#send();
      }),
      client.on('connected', ({ hostKnown }) => {
        if (!hostKnown) this.#send(HEALTH);
      }),
      // The server only asks for these two, since a player is where its host says.
      client.on('knocked_back', ({ entity, direction, distance: metres, speed }) => {
        if (entity === this.id) this.#push = { yaw: yawTowards(STILL, direction), metres, speed };
      }),
      client.on('teleported', ({ entity, to }) => {
        if (entity === this.id) [this.at, this.#changed] = [to, true];
      }),
    ];
  }

  /** This is unset until the server has added it. */
  get entity(): Entity | undefined {
    return this.client.players.get(this.id);
  }

  get dead(): boolean {
    return this.entity?.state === 'dead';
  }

  steer({ x, z, sneaking }: Steering, seconds: number): void {
    const from = this.at;
    const push = this.#push;
    const moving = push.metres > 0 || ((x !== 0 || z !== 0) && !this.dead);
    this.#changed ||= moving || sneaking !== this.sneaking || this.#velocity !== STILL;
    this.sneaking = sneaking;
    this.#velocity = STILL;
    if (!moving || seconds <= 0) return;

    if (push.metres > 0) {
      const metres = Math.min(push.metres, push.speed * seconds);
      push.metres -= metres;
      this.at = this.#walk(push.yaw, metres);
    } else {
      this.yaw = yawTowards(STILL, { x, y: 0, z });
      this.at = this.#walk(this.yaw, (sneaking ? SNEAK_SPEED : RUN_SPEED) * seconds);
    }
    this.#velocity = { x: (this.at.x - from.x) / seconds, y: 0, z: (this.at.z - from.z) / seconds };
  }

  /** This strikes the nearest foe. With one of the world's skills, the server decides the range. */
  async attack(skill: string, chosen?: Entity): Promise<void> {
    const { client, id } = this;
    if (client.tick < this.#nextBlowTick || this.dead) return;
    this.#nextBlowTick = client.tick + BLOW.cooldownSeconds * client.tickRate;
    const isFoe = ({ type, faction }: Entity) =>
      type !== 'ally' && faction !== this.entity?.faction;
    const nearest = this.#nearestMob(skill ? Infinity : REACH_METRES, isFoe);
    const mob = skill ? (chosen ?? nearest) : nearest;
    if (!mob) return this.tell('No foe is within reach.');

    this.yaw = yawTowards(this.at, mob.positionAt());
    this.#send();
    if (skill) await client.useSkill({ source: id, skill, target: mob.id });
    else if (await client.lineOfSight(eyes(this.at), eyes(mob.positionAt()))) {
      await client.damage({ source: id, target: mob.id, amount: BLOW.damage });
    } else this.tell('Something is in the way.');
  }

  /** The noise has no source, so mobs search the place and learn nothing of the player. */
  async throwNoise(to?: Vec3): Promise<void> {
    const at = to ?? this.#walk(this.yaw, THROW_METRES);
    await this.client.makeNoise({ at, loudness: 1.5 });
  }

  async useDoor(): Promise<void> {
    const gap = (door: Door) => distanceToBox(door, this.at);
    const door = [...this.client.doors.values()].sort((a, b) => gap(a) - gap(b)).at(0);
    if (!door || gap(door) > REACH_METRES) return this.tell('No door is within reach.');
    await this.client.setDoor({ id: door.id, open: !door.open });
  }

  async speak(): Promise<void> {
    const mob = this.#nearestMob(2 * REACH_METRES);
    if (!mob) return this.tell('No mob is within earshot.');
    await this.client.speak({ mob: mob.id, source: this.id });
  }

  async revive(): Promise<void> {
    if (this.dead) await this.client.revive({ target: this.id });
    else await this.client.setHealth({ target: this.id, health: HEALTH });
  }

  leave(): void {
    for (const stop of this.#stops) stop();
    // If this fails, the server removes the player once the connection has gone.
    this.client.remove({ id: this.id }).catch(() => undefined);
  }

  #walk(yaw: number, metres: number): Vec3 {
    const { doors, obstacles } = this.client;
    return walk(this.level, [...doors.values(), ...obstacles.values()], this.at, yaw, metres);
  }

  #nearestMob(within: number, allows?: (mob: Entity) => boolean): Entity | undefined {
    const mob =
      this.entity && nearestMobs(this.client, this.level.floors, this.entity, 1, allows).at(0);
    return mob && distance(mob.positionAt(), this.at) <= within + mob.radius ? mob : undefined;
  }

  #send(health?: number): void {
    const { id, at, yaw } = this;
    const stance = this.sneaking ? 'crouching' : 'standing';
    this.#changed = false;
    this.client
      .setPlayer({ id, at, yaw, velocity: this.#velocity, stance, health })
      .catch((error: unknown) => {
        // A lost connection has its banner, and a death has the HUD.
        if (error instanceof RefusedError && error.refusal !== 'dead') this.tell(error.message);
      });
  }
}
