"""This describes a replica and an error, as every library's driver and puppet print them."""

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
        "obstacles": {n: [o.min, o.max, o.yaw, o.blocks_sight] for n, o in replica.obstacles.items()},
        "regions": {n: [r.name, r.min, r.max, r.safe, r.cost] for n, r in replica.regions.items()},
        "things": {n: [t.tag, t.at] for n, t in replica.things.items()},
    }


def error_kind(error: m.ConnectionFailedError) -> str:
    kinds: dict[type, str] = {
        m.TokenRefusedError: "token",
        m.VersionMismatchError: "version",
        m.ClosedByServerError: "closed",
        m.ProtocolError: "protocol",
        m.TlsError: "tls",
    }
    return kinds.get(type(error), "connection")
