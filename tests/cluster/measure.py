"""Measures failovers. docs/cluster.md says how to run it. It is not a test."""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from clients import Witness
from processes import Broker, Node
from serving import until

from mobmind import subscriptions


async def interrupt(nodes: list[Node], how: str) -> tuple[float, float, float]:
    """Seconds until the world ticks again and until a client has it, and the game time lost."""
    await until(lambda: all(node.metric("cluster_nodes") == len(nodes) for node in nodes))
    async with Witness(nodes, subscription=subscriptions.nothing()) as client:
        assert client.welcome and client.welcome.world
        world = client.welcome.world
        owner = next(node for node in nodes if node.worlds())
        # At any point of the lease's and the journal's rhythms.
        await asyncio.sleep(random.uniform(2, 10))
        began = time.monotonic()
        stopping = asyncio.create_task(owner.stop()) if how == "drain" else owner.kill()
        heir = await until(lambda: next((n for n in nodes if n is not owner and n.worlds()), None))
        running = time.monotonic() - began
        await until(lambda: client.epoch != world.epoch and client.is_synced)
        back = time.monotonic() - began
        lost = client.last_ticks[world.epoch] - heir.first_tick_of(world.name)
    if stopping:
        await stopping
    owner.start()
    await owner.ready()
    return running, back, lost / world.tick_rate


async def measure(world: Path, rounds: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = Broker(stack, folder, 3)
        await broker.ready()
        words = (world, "--nats", broker.url, "--node")
        nodes = [Node(stack, folder, name, *words, name) for name in "abc"]
        await asyncio.gather(*(node.ready() for node in nodes))
        for how in ("kill", "drain"):
            rows = [await interrupt(nodes, how) for _ in range(rounds)]
            titles = ("ticking again", "client back", "game time lost")
            for title, seconds in zip(titles, zip(*rows, strict=True), strict=True):
                middle = statistics.median(seconds)
                print(f"{how}: {title}: median {middle:.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", type=Path)
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.world, arguments.rounds))
