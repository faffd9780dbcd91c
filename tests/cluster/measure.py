"""Measures failovers. docs/cluster.md says how to run it. It is not a test."""

import argparse
import asyncio
import random
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from clients import Metronome
from processes import Broker, Node, write_herd
from serving import until


async def interrupt(nodes: list[Node], how: str) -> tuple[float, float]:
    """Returns the seconds for which a client got no batch, and those of game time that are lost."""
    await until(lambda: all(node.metric("cluster_nodes") == len(nodes) for node in nodes))
    async with Metronome(nodes) as client:
        assert client.welcome and client.welcome.world
        world = client.welcome.world
        owner = next(node for node in nodes if node.worlds())
        # At any point of the lease's and the journal's rhythms.
        await asyncio.sleep(random.uniform(2, 6))
        stopping = asyncio.create_task(owner.stop()) if how == "drain" else owner.kill()
        await until(lambda: client.epoch != world.epoch and client.is_synced)
        await client.wait_for_tick(client.tick + 10)
        heir = next(node for node in nodes if node is not owner and node.worlds())
        lost = client.last_ticks[world.epoch] - heir.first_tick_of(world.name)
    if stopping:
        await stopping
    owner.start()
    await owner.ready()
    return client.longest_gap, lost / world.tick_rate


async def measure(world: str, rounds: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = Broker(stack, folder, 3)
        await broker.ready()
        file = write_herd(folder, "herd", int(world)) if world.isdigit() else world
        words = (file, "--nats", broker.url, "--node")
        nodes = [Node(stack, folder, name, *words, name) for name in "abc"]
        await asyncio.gather(*(node.ready() for node in nodes))
        for how in ("kill", "drain"):
            rows = [await interrupt(nodes, how) for _ in range(rounds)]
            titles = ("pause", "game time lost")
            for title, seconds in zip(titles, zip(*rows, strict=True), strict=True):
                middle = statistics.median(seconds)
                print(f"{how}: {title}: median {middle:.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", help="a world file, or a number of mobs for an open plain")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.world, arguments.rounds))
