// These are the rules for the events that events.fbs marks `by_hand`. docs/protocol.md gives them.

import type { Entity } from './entity.js';
import type { EventOf } from './events.js';

function turn(entity: Entity, from: number, to: number, tick: number): void {
  entity.turnFrom = from;
  entity.turnTo = to;
  entity.turnStart = tick;
}

export function placed(
  entity: Entity,
  event: EventOf<'placed' | 'spawned' | 'entered' | 'player_joined' | 'player_moved'>,
): void {
  if (event.event === 'placed' || event.event === 'player_moved') entity.rememberPose(event.tick);
  entity.at = event.at;
  turn(entity, event.yaw, event.yaw, event.tick);
  if (entity.travelling) entity.motion = undefined;
}

export { placed as playerJoined, placed as playerMoved, placed as spawned };

export function entered(entity: Entity, event: EventOf<'entered'>): void {
  placed(entity, event);
  entity.motion = event.motion;
  entity.motionStart = event.motionStart;
  entity.turnTo = event.turningTo;
}

export function moveTarget(mob: Entity, event: EventOf<'move_target'>): void {
  mob.rememberPose(event.tick);
  if (!event.advisory) {
    const keepsTurning = event.strafing && !mob.steering;
    mob.at = event.at;
    turn(mob, event.yaw, keepsTurning ? mob.turnTo : event.yaw, event.tick);
  }
  const { at, to, points, speed, gait, yaw, strafing, advisory } = event;
  mob.motion = points.length ? { at, to, points, speed, gait, yaw, strafing, advisory } : undefined;
  mob.motionStart = event.tick;
}

export function arrived(mob: Entity, { at, tick }: EventOf<'arrived'>): void {
  mob.rememberPose(tick);
  if (mob.steering) turn(mob, mob.yawAt(tick), mob.yawAt(tick), tick);
  if (!mob.motion?.advisory) mob.at = at;
  mob.motion = undefined;
}

export function turned(mob: Entity, event: EventOf<'turned'>): void {
  mob.rememberPose(event.tick);
  turn(mob, event.from, event.yaw, event.tick);
}

export function effect(entity: Entity, { effect: name, value }: EventOf<'effect'>): void {
  if (!value) entity.effects = entity.effects.filter((other) => other !== name);
  else if (!entity.effects.includes(name)) entity.effects = [...entity.effects, name];
}
