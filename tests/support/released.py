"""What release 0.1.0 stored: its example worlds, and recordings of them in a folder and a broker.

tests/store/record_release.py made them with that release's program. They must never be changed.
"""

import json
import math
import unittest
from pathlib import Path
from typing import Any

import mobmind as m

SAMPLE = Path(__file__).resolve().parents[1] / "store" / "samples" / "release-0.1.0"
NAMES = ("boss", "demo", "stealth", "swarm")
WORLDS = [SAMPLE / "worlds" / f"{name}.toml" for name in NAMES]
HOST = "zone"
# The release keeps windups only in its exact state, which no other build can read.
LOSS = r"not restored: (?!attacks in their windup)"


def held_by(client: m.Client) -> dict[str, Any]:
    """Returns what a later release must bring back, whatever has changed in its simulation."""
    assert client.welcome
    replica = client.replica
    entities = {
        str(entity.id): {
            "is": [entity.archetype, entity.faction, entity.untargetable],
            "health": [entity.health, entity.max_health],
            "target": entity.target,
            "effects": list(entity.effects),
            "at": list(entity.position_at(client.tick)),
        }
        for entity in replica.entities.values()
        if entity.state != m.MobState.DEAD
    }
    return {
        "tick": client.tick,
        "last_sequence": client.welcome.last_sequence,
        "doors": sorted([door.id, door.open] for door in replica.doors.values()),
        "lamps": sorted([lamp.id, lamp.on] for lamp in replica.lamps.values()),
        "things": sorted([thing.id, thing.tag] for thing in replica.things.values()),
        "entities": entities,
    }


async def check_whole(case: unittest.TestCase, host: m.Client, world: str) -> None:
    """The host has just joined a world that was recovered from the release's recording."""
    held, stored = held_by(host), json.loads((SAMPLE / f"{world}.json").read_text())
    entities, before = held.pop("entities"), stored.pop("entities")
    case.assertEqual((held, entities.keys()), (stored, before.keys()), world)
    # Another build restores threat, from which a mob chooses a target afresh in the first tick.
    await host.step(1)
    for number, was in before.items():
        now = entities[number]
        if was.pop("target") != 0:
            case.assertNotEqual(host.replica.entities[int(number)].target, 0, f"{world}: {number}")
        del now["target"]
        case.assertLess(math.dist(now.pop("at"), was.pop("at")), 0.05, f"{world}: {number}")
        case.assertEqual(now, was, f"{world}: {number}")
    await host.step(100)
