"""Measures how worlds on one server disturb each other. docs/performance.md has the figures."""

import argparse
import asyncio
import tempfile
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from clients import Metronome
from processes import ARENA, Node, write_herd

WAR = """
level = { file = "war.obj", cell_size = 1 }
spawners = [{ archetype = "red", count = 30000 }, { archetype = "blue", count = 30000 }]
archetypes.red = { health = 1e9, sight = { radius = 15, angle = 360 } }
archetypes.blue = { extends = "red", type = "ally" }
"""


async def measure(mobs: int, seconds: float) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        war = write_herd(folder, "war", 30_000)
        war.write_text(WAR)
        worlds = [ARENA, write_herd(folder, "herd", mobs), war]
        flags = ["--data", folder / "data", "--checkpoint-interval", 7, "--threads", 0]
        node = Node(stack, folder, "alone", *worlds, *flags)
        await node.ready()
        await asyncio.sleep(10)

        checkpoints = node.metric("checkpoints_total")
        async with AsyncExitStack() as clients:
            watching = {
                world.stem: await clients.enter_async_context(Metronome([node], world=world.stem))
                for world in worlds
            }
            await asyncio.sleep(seconds)
        for name, client in watching.items():
            gap = client.longest_gap * 1000
            print(f"{name}: longest gap {gap:.0f} ms, overload level {client.highest_overload}")
        print(f"checkpoints: {node.metric('checkpoints_total') - checkpoints:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mobs", type=int, default=300_000)
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.mobs, arguments.seconds))
