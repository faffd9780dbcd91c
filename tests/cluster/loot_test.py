"""Outcomes and requests across nodes. $FAILOVERS says how often the owner is killed."""

import asyncio
import os
import random
import unittest
from collections import Counter
from typing import Any

from case import LONG_LEASE, ClusterCase
from hunting import FAR_AWAY, HERO, HUNT, KNIGHT, POISONER, Hunt
from processes import Node
from serving import until

import mobmind as m

FAILOVERS = int(os.environ.get("FAILOVERS", "2"))


class LootCase(ClusterCase):
    async def start_hunt(self, name: str, *words: object) -> Node:
        variables = {"MOBMIND_NATS": self.broker.url, "MOBMIND_NODE": name}
        node = Node(self.stack, self.folder, name, HUNT, "--outcomes", *words, **variables)
        await node.ready()
        return node

    async def connect(self, nodes: list[Node], **options: Any) -> m.Client:
        addresses = [node.address for node in nodes]
        client = m.Client(addresses, role=m.Role.HOST, longest_backoff=0.2, **options)
        return await self.enterAsyncContext(client)


class Failovers(LootCase):
    async def test_every_death_is_stored_once(self) -> None:
        await self.start_broker(1)
        flags = "--lease", 3, "--no-rebalance", "--checkpoint-interval", 2
        nodes = [await self.start_hunt(name, *flags) for name in "abc"]
        host = await self.connect(nodes, host="zone")
        # The last account of a death is the one that no failover undid.
        seen: dict[tuple[int, int], int] = {}
        host.on_tick(
            lambda batch: seen.update(
                ((event.entity, batch.tick), event.body.killer)
                for event in batch.events
                if isinstance(event.body, m.Died)
            )
        )
        hunt = Hunt(host, await self.connect(nodes[::-1], lobby=True))
        dice = random.Random(1)
        for _ in range(FAILOVERS):
            await hunt.store_more()
            await asyncio.sleep(dice.uniform(0.5, 1.5))
            owner = await self.runner_of("hunt", nodes)
            owner.kill()
            await self.runner_of("hunt", nodes)
            owner.start()
            await owner.ready()
        await hunt.finish()

        self.assertEqual(hunt.deaths(), Counter(hunt.labels))
        self.assertEqual(set(hunt.killers()), {KNIGHT, HERO, POISONER})
        numbers = sorted(outcome.number for outcome in hunt.stored.values())
        self.assertEqual(numbers, list(range(1, len(hunt.labels) + 1)))
        stored = {(each.entity, each.tick): each.killer for each in hunt.stored.values()}
        both = stored.keys() & seen.keys()
        self.assertGreater(len(both), len(stored) / 2)
        self.assertEqual({key: stored[key] for key in both}, {key: seen[key] for key in both})
        print(f"{FAILOVERS} failovers, {len(stored)} deaths, {hunt.repeats} read twice")


class Relays(LootCase):
    async def test_one_connection_serves_instances_on_other_nodes(self) -> None:
        await self.start_broker(1)
        near, far = [await self.start_hunt(name, *LONG_LEASE, "--no-rebalance") for name in "ab"]
        await until(lambda: near.metric("cluster_nodes") == 2)
        lobby = await self.connect([near], lobby=True)
        names = [f"crypt-{number}" for number in range(4)]
        for name in names:
            await lobby.create_world(name, "hunt", expire_after=600)
            slay = m.Spawn(7, "rat", FAR_AWAY), m.Kill(7, HERO)
            results = (await lobby.run_commands(name, "backend", slay)).results
            self.assertEqual([result.refusal for result in results], [m.Refusal.NONE] * 2)
            await lobby.destroy_world(name)
        self.assertTrue(far.worlds())
        # Another node takes over the worlds that are ending, and their outcomes.
        self.assertEqual(await far.stop(), 0)
        await until(lambda: near.metric("waiting_outcomes") == len(names))
        outcomes = (await lobby.read_outcomes()).outcomes
        self.assertEqual(sorted(outcome.world for outcome in outcomes), names)
        await lobby.acknowledge_outcomes(outcome.id for outcome in outcomes)
        await until(lambda: list(near.worlds()) == ["hunt"])

        await lobby.create_world(names[0], "hunt", expire_after=0.5)
        await until(lambda: "has been empty" in near.said() and list(near.worlds()) == ["hunt"])


if __name__ == "__main__":
    unittest.main()
