"""This describes a replica and an error, as every library's driver and puppet print them."""

from collections.abc import Iterator
from typing import Any

import mobmind as m


def describe(entity: m.Entity, tick: int) -> dict[str, Any]:
    times = (tick, tick + 0.5, tick + 30)
    return {
        "player": entity.is_player,
        "target": str(entity.target),
        "names": [entity.archetype, entity.faction, entity.clip, *entity.effects],
        "enums": [entity.type.name, entity.state.name, entity.rate.name, entity.stance.name],
        "flags": [entity.detected, entity.aggression, entity.action_delay, entity.untargetable],
        "health": [entity.health, entity.max_health],
        "profile": [entity.sight_radius, entity.sight_angle, entity.turn_rate, entity.radius],
        "velocity": entity.velocity,
        "own": [entity.mode, entity.label, entity.hidden, str(entity.owner)],
        "visible_to": [str(player) for player in entity.visible_to],
        "positions": [entity.position_at(time) for time in times],
        "yaws": [entity.yaw_at(time) for time in times],
        "before": [entity.position_at(tick - 4), entity.yaw_at(tick - 4)],
    }


def held_by(client: m.Client) -> dict[str, Any]:
    replica, tick = client.replica, client.tick
    return {
        "tick": tick,
        "entities": {n: describe(entity, tick) for n, entity in replica.entities.items()},
        "doors": {n: [d.open, d.min, d.max] for n, d in replica.doors.items()},
        "lamps": {n: [v.on, v.at, v.radius, v.intensity] for n, v in replica.lamps.items()},
        "obstacles": {
            n: [o.min, o.max, o.yaw, o.blocks_sight] for n, o in replica.obstacles.items()
        },
        "regions": {n: [r.name, r.min, r.max, r.safe, r.cost] for n, r in replica.regions.items()},
        "things": {n: [t.tag, t.at] for n, t in replica.things.items()},
        "projectiles": {n: [p.skill, p.at, p.to, p.start] for n, p in replica.projectiles.items()},
        "zones": {n: [z.skill, z.at, z.radius, z.lasts] for n, z in replica.zones.items()},
    }


def news_of(e: m.EventBody) -> Iterator[list[Any]]:
    """These events are for the game, and no replica holds them."""
    match e:
        case m.Attack():
            yield ["attack", e.skill, e.aim.name, e.at, e.radius, e.windup]
        case m.Landed():
            yield ["landed", e.skill, *map(str, e.victims)]
        case m.Interrupted():
            yield ["interrupted", e.skill]
        case m.SignalEvent():
            yield ["signal", e.signal]
        case m.KnockedBack():
            yield ["knocked_back", e.distance]
        case m.Light():
            yield ["light", e.ambient]


def error_kind(error: m.ConnectionFailedError) -> str:
    kinds: dict[type, str] = {
        m.TokenRefusedError: "token",
        m.VersionMismatchError: "version",
        m.ClosedByServerError: "closed",
        m.ProtocolError: "protocol",
        m.TlsError: "tls",
    }
    return kinds.get(type(error), "connection")
