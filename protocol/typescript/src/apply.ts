// What each event does to an entity: the table under "The replica" in docs/protocol.md.

import type { Entity } from './entity.js';
import type { EventOf, WorldEvent } from './events.js';
import type { ProfileChanged } from './generated/messages.js';

function turn(entity: Entity, from: number, to: number, tick: number): void {
  entity.turnFrom = from;
  entity.turnTo = to;
  entity.turnStart = tick;
}

function face(entity: Entity, yaw: number, tick: number): void {
  turn(entity, yaw, yaw, tick);
}

function setBody(mob: Entity, profile: Omit<ProfileChanged, 'untargetable'>): void {
  mob.type = profile.type;
  mob.sightRadius = profile.sightRadius;
  mob.sightAngle = profile.sightAngle;
  mob.turnRate = profile.turnRate;
  mob.radius = profile.radius;
}

function start(entity: Entity, event: EventOf<'entered' | 'spawned' | 'player_joined'>): void {
  entity.at = event.at;
  entity.faction = event.faction;
  entity.health = event.health;
  entity.maxHealth = event.maxHealth;
  face(entity, event.yaw, event.tick);
  if (event.event === 'player_joined') return;

  setBody(entity, event);
  entity.archetype = event.archetype;
  entity.clip = event.clip;
  if (event.event === 'spawned') return;

  entity.state = event.state;
  entity.target = event.target;
  entity.detected = event.detected;
  entity.aggression = event.aggression;
  entity.actionDelay = event.actionDelay;
  entity.untargetable = event.untargetable;
  entity.rate = event.rate;
  entity.stance = event.stance;
  entity.velocity = event.velocity;
  entity.effects = event.effects;
  entity.motion = event.motion;
  entity.motionStart = event.motionStart;
  entity.turnTo = event.turningTo;
}

function move(mob: Entity, event: EventOf<'move_target'>): void {
  if (!event.advisory) {
    const keepsTurning = event.strafing && !mob.steering;
    mob.at = event.at;
    turn(mob, event.yaw, keepsTurning ? mob.turnTo : event.yaw, event.tick);
  }
  const { at, to, points, speed, gait, yaw, strafing, advisory } = event;
  mob.motion = points.length ? { at, to, points, speed, gait, yaw, strafing, advisory } : undefined;
  mob.motionStart = event.tick;
}

function applyMovement(entity: Entity, event: WorldEvent): void {
  switch (event.event) {
    case 'move_target':
      move(entity, event);
      break;
    case 'arrived':
      if (entity.steering) face(entity, entity.yawAt(event.tick), event.tick);
      if (!entity.motion?.advisory) entity.at = event.at;
      entity.motion = undefined;
      break;
    case 'turned':
      turn(entity, event.from, event.yaw, event.tick);
      break;
    case 'placed':
      entity.at = event.at;
      face(entity, event.yaw, event.tick);
      if (entity.travelling) entity.motion = undefined;
      break;
    case 'player_moved':
      entity.at = event.at;
      entity.velocity = event.velocity;
      entity.stance = event.stance;
      face(entity, event.yaw, event.tick);
      break;
  }
}

function applyMind(entity: Entity, event: WorldEvent): void {
  switch (event.event) {
    case 'target_changed':
    case 'target_found':
      entity.target = event.target;
      break;
    case 'target_lost':
      entity.target = 0n;
      break;
    case 'state_changed':
      entity.state = event.state;
      break;
    case 'rate_changed':
      entity.rate = event.rate;
      break;
    case 'animation':
      entity.clip = event.clip;
      break;
    case 'detected':
    case 'aggression':
      entity[event.event] = event.value;
      break;
    case 'action_delay':
      entity.actionDelay = event.value;
      break;
  }
}

function applyStats(entity: Entity, event: WorldEvent): void {
  switch (event.event) {
    case 'damaged':
    case 'healed':
      entity.health = event.health;
      break;
    case 'health_set':
      entity.health = event.health;
      entity.maxHealth = event.maxHealth;
      break;
    case 'effect':
      if (!event.value) entity.effects = entity.effects.filter((name) => name !== event.effect);
      else if (!entity.effects.includes(event.effect)) {
        entity.effects = [...entity.effects, event.effect];
      }
      break;
    case 'profile_changed':
      entity.faction = event.faction;
      entity.untargetable = event.untargetable;
      if (entity.kind === 'mob') setBody(entity, event);
      break;
    case 'player_died':
      entity.state = 'dead';
      entity.health = 0;
      break;
    case 'revived':
      entity.health = event.health;
      if (entity.kind === 'player') entity.state = 'idle';
      break;
  }
}

export function startsEntity(
  event: WorldEvent,
): event is EventOf<'entered' | 'spawned' | 'player_joined'> {
  return event.event === 'entered' || event.event === 'spawned' || event.event === 'player_joined';
}

export function applyToEntity(entity: Entity, event: WorldEvent): void {
  if (startsEntity(event)) start(entity, event);
  applyMovement(entity, event);
  applyMind(entity, event);
  applyStats(entity, event);
}
