import type { EventOf } from './events.js';
import type { MoveTarget } from './generated/messages.js';
import { EntityState } from './generated/state.js';
import { distance, turnTowards, yawTowards, type Vec3 } from './space.js';

// A leg shorter than this on the ground plane has no direction.
const LEAST_LEG_METRES = 0.0001;

export interface Clock {
  readonly tickRate: number;
  /** This is the present, in ticks with a fraction. */
  now(): number;
}

type Pose = Pick<Entity, 'at' | 'motion' | 'motionStart' | 'turnFrom' | 'turnTo' | 'turnStart'>;

export interface TargetEvents {
  changed: EventOf<'target_changed'>;
  found: EventOf<'target_found'>;
  lost: EventOf<'target_lost'>;
}

/**
 * This is the replica of a mob or a player. The library keeps its fields up to date: only read
 * them.
 */
export class Entity extends EntityState<TargetEvents> {
  /** It stands here when it is not travelling. To draw it, use `positionAt`. */
  at: Vec3 = { x: 0, y: 0, z: 0 };
  motion: MoveTarget | undefined = undefined;
  motionStart = 0;
  turnFrom = 0;
  turnTo = 0;
  turnStart = 0;

  readonly #clock: Clock;
  /** This is how it moved and turned before each event of the last second, oldest first. */
  readonly #past: (Pose & { until: number })[] = [];

  constructor(
    readonly id: bigint,
    readonly kind: 'mob' | 'player',
    clock: Clock,
  ) {
    super();
    this.#clock = clock;
  }

  /** This says whether it is moving along `motion`. */
  get travelling(): boolean {
    return this.motion !== undefined && !this.motion.advisory;
  }

  /** This says whether it also faces the way that it goes. */
  get steering(): boolean {
    return this.travelling && !this.motion?.strafing;
  }

  /**
   * This is where it is at a tick, which may have a fraction and lie up to a second back. Pass
   * `into` to save an allocation.
   */
  positionAt(tick = this.#clock.now(), into: Vec3 = { x: 0, y: 0, z: 0 }): Vec3 {
    const { at, motion, motionStart } = this.#poseAt(tick);
    if (!motion || motion.advisory) return between(at, at, 0, into);

    let left = motion.speed * this.#secondsSince(motionStart, tick);
    let from = motion.at;
    for (const to of motion.points) {
      const length = distance(from, to);
      if (left < length) return between(from, to, left / length, into);
      left -= length;
      from = to;
    }
    return between(from, from, 0, into);
  }

  /** This is which way it faces at a tick, from 0 up to 360 degrees. */
  yawAt(tick = this.#clock.now()): number {
    const { turnRate } = this;
    const { motion, motionStart, turnFrom, turnTo, turnStart } = this.#poseAt(tick);
    if (!motion || motion.advisory || motion.strafing) {
      return turnTowards(turnFrom, turnTo, turnRate * this.#secondsSince(turnStart, tick));
    }

    let left = this.#secondsSince(motionStart, tick);
    let { yaw, at: from } = motion;
    for (let leg = 0; leg < motion.points.length; leg++) {
      const to = motion.points[leg];
      const stays = leg === motion.points.length - 1 || motion.speed === 0;
      const spent = stays ? left : Math.min(left, distance(from, to) / motion.speed);
      if ((to.x - from.x) ** 2 + (to.z - from.z) ** 2 > LEAST_LEG_METRES ** 2) {
        yaw = turnTowards(yaw, yawTowards(from, to), turnRate * spent);
      }
      left -= spent;
      if (left <= 0) break;
      from = to;
    }
    return yaw;
  }

  /** The library calls this before an event of that tick changes how it moves or turns. */
  rememberPose(until: number): void {
    const past = this.#past;
    while (past.length > 0 && until - past[0].until >= this.#clock.tickRate) past.shift();
    const { at, motion, motionStart, turnFrom, turnTo, turnStart } = this;
    past.push({ until, at, motion, motionStart, turnFrom, turnTo, turnStart });
  }

  #poseAt(tick: number): Pose {
    for (const pose of this.#past) if (tick < pose.until) return pose;
    return this;
  }

  #secondsSince(start: number, tick: number): number {
    return Math.max(0, tick - start) / this.#clock.tickRate;
  }
}

function between(from: Vec3, to: Vec3, share: number, into: Vec3): Vec3 {
  into.x = from.x + (to.x - from.x) * share;
  into.y = from.y + (to.y - from.y) * share;
  into.z = from.z + (to.z - from.z) * share;
  return into;
}
