// This describes a replica and an error, as every library's driver and puppet print them.

import { AuthError, ClosedError, ProtocolError, VersionError } from 'mobmind-client';

export const point = ({ x, y, z }) => [x, y, z];
const byId = (pairs, describe) =>
  Object.fromEntries([...pairs].map(([id, value]) => [id, describe(value)]));

function describe(e, tick) {
  const times = [0, 0.5, 30].map((ahead) => tick + ahead);
  return {
    player: e.kind === 'player',
    target: e.target,
    names: [e.archetype, e.faction, e.clip, ...e.effects],
    enums: [e.type, e.state, e.rate, e.stance].map((name) => name.toUpperCase()),
    flags: [e.detected, e.aggression, e.actionDelay, e.untargetable],
    health: [e.health, e.maxHealth],
    profile: [e.sightRadius, e.sightAngle, e.turnRate, e.radius],
    velocity: point(e.velocity),
    own: [e.mode, e.label, e.hidden, e.owner],
    visible_to: e.visibleTo,
    positions: times.map((time) => point(e.positionAt(time))),
    yaws: times.map((time) => e.yawAt(time)),
    before: [point(e.positionAt(tick - 4)), e.yawAt(tick - 4)],
  };
}

export function heldBy(client) {
  return {
    tick: client.tick,
    entities: byId([...client.mobs, ...client.players], (e) => describe(e, client.tick)),
    doors: byId(client.doors, (door) => [door.open, point(door.min), point(door.max)]),
    lamps: byId(client.lamps, (lamp) => [lamp.on, point(lamp.at), lamp.radius, lamp.intensity]),
    obstacles: byId(client.obstacles, (o) => [point(o.min), point(o.max), o.yaw, o.blocksSight]),
    regions: byId(client.regions, (r) => [r.name, point(r.min), point(r.max), r.safe, r.cost]),
    things: byId(client.things, (thing) => [thing.tag, point(thing.at)]),
    projectiles: byId(client.projectiles, (p) => [p.skill, point(p.at), point(p.to), p.start]),
    zones: byId(client.zones, (z) => [z.skill, point(z.at), z.radius, z.lasts]),
  };
}

const NEWS = {
  attack: (e) => [e.skill, e.aim.toUpperCase(), point(e.at), e.radius, e.windup],
  landed: (e) => [e.skill, ...e.victims],
  interrupted: (e) => [e.skill],
  signal: (e) => [e.signal],
  knocked_back: (e) => [e.distance],
  light: (e) => [e.ambient],
};

export const newsOf = (e) => (e.event in NEWS ? [[e.event, ...NEWS[e.event](e)]] : []);

export function errorKind(error) {
  if (error instanceof AuthError) return 'token';
  if (error instanceof VersionError) return 'version';
  if (error instanceof ProtocolError) return 'protocol';
  return error instanceof ClosedError ? 'closed' : 'connection';
}

export const toJson = (answer) =>
  JSON.stringify(answer, (_, value) => (typeof value === 'bigint' ? String(value) : value));
