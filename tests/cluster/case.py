"""What the cluster's tests share."""

import asyncio
import sys
import tempfile
import unittest
from collections.abc import Awaitable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from clients import Game, Witness
from processes import ARENA, Broker, Node
from serving import PATIENCE, until

import mobmind
from mobmind import messages as m

W = TypeVar("W", bound=Witness)

# A node that is meant to survive must not lose its worlds because the machine is busy.
LONG_LEASE = ("--lease", "600")
SHORT_LEASE = ("--lease", "4", "--no-rebalance")


class ClusterCase(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_debug(False)
        self.addCleanup(loop.call_later(2 * PATIENCE, loop.stop).cancel)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.stack = self.enterContext(ExitStack())
        self.witnesses: list[Witness] = []

    def _callTestMethod(self, method: Any) -> None:  # noqa: N802
        try:
            super()._callTestMethod(method)  # type: ignore[misc]
        except BaseException:
            for log in sorted(self.folder.glob("*.log")):
                print(f"\n== {log.name}\n{log.read_text()[-4000:]}", file=sys.stderr)
            raise

    async def asyncTearDown(self) -> None:
        self.assertEqual([fault for witness in self.witnesses for fault in witness.faults], [])

    async def start_broker(self, size: int, settings: str = "") -> None:
        self.broker = Broker(self.stack, self.folder, size, settings)
        await self.broker.ready()

    def launch(self, name: str, *words: object, **variables: str) -> Node:
        variables = {"MOBMIND_NATS": self.broker.url, "MOBMIND_NODE": name, **variables}
        return Node(self.stack, self.folder, name, ARENA, *words, **variables)

    async def start_node(self, name: str, *words: object, **variables: str) -> Node:
        node = self.launch(name, *words, **variables)
        await node.ready()
        return node

    async def start_nodes(self, names: str, *words: object) -> list[Node]:
        """A node is ready before the others have heard of it, so this waits for that too."""
        nodes = [await self.start_node(name, *words) for name in names]
        await until(lambda: all(node.metric("cluster_nodes") == len(nodes) for node in nodes))
        return nodes

    async def start_three(self, *owner_words: object) -> list[Node]:
        """On a broker of three servers. The first runs the arena, and the others stand by."""
        await self.start_broker(3)
        owner = await self.start_node("a", *owner_words)
        await until(owner.worlds)
        others = [self.start_node(name, *LONG_LEASE) for name in "bc"]
        return [owner, *await asyncio.gather(*others)]

    async def join(self, witness: W) -> W:
        self.witnesses.append(witness)
        self.addAsyncCleanup(witness.close)
        await witness.connect()
        return witness

    async def start_game(self, nodes: list[Node]) -> tuple[Game, Witness]:
        game, observer = await self.join(Game(nodes)), await self.join(Witness(nodes))
        await game.play()
        await observer.sees_a_whole_hunt()
        return game, observer

    async def runner_of(self, world: str, nodes: list[Node]) -> Node:
        return await until(lambda: next((node for node in nodes if world in node.worlds()), None))

    async def check_every_command_applied_once(self, game: Game, observer: Witness) -> None:
        await observer.sees_a_whole_hunt()
        tokens = await game.finish()
        await until(lambda: observer.epoch == game.epoch and observer.is_synced)
        await observer.wait_for_tick(game.tick)
        self.assertEqual(observer.tokens(), tokens)
        self.assertEqual(game.tokens(), tokens)

    async def refused(self, refusal: m.Refusal, answer: Awaitable[object]) -> None:
        with self.assertRaises(mobmind.RefusedError) as caught:
            await answer
        self.assertEqual(caught.exception.refusal, refusal, caught.exception)
