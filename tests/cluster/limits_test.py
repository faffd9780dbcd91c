"""Worlds that are large, and brokers that are small."""

from case import LONG_LEASE, SHORT_LEASE, ClusterCase
from clients import Game, Metronome
from processes import write_herd
from serving import until

from mobmind import Vec3, subscriptions

STAY = (*LONG_LEASE, "--no-rebalance")
RECORDINGS = "mobmind-recordings"


class LimitsTest(ClusterCase):
    async def play_in_herd(self, nodes) -> Game:
        corner = subscriptions.area(Vec3(14, 0, 2), Vec3(17, 0, 5))
        game = await self.join(Game(nodes, world="herd", subscription=corner))
        await game.play()
        return game

    async def test_a_large_world_is_loaded_by_its_heir_while_it_still_ticks(self) -> None:
        await self.start_broker(1)
        herd = write_herd(self.folder, "herd", 10_000)
        owner, heir = await self.start_nodes("ab", herd, *STAY, "--checkpoint-interval", 600)
        game = await self.play_in_herd([owner, heir])
        observer = await self.join(Metronome([owner, heir], world="herd"))
        epoch = observer.epoch

        self.assertEqual(await owner.stop(), 0)
        await until(lambda: observer.epoch != epoch and observer.is_synced)
        self.assertEqual(heir.first_tick_of("herd"), observer.last_ticks[epoch])
        # A last checkpoint would have left it no journal to run.
        self.assertRegex(heir.said(), r'"herd" at tick \d+, exactly, from a checkpoint and [1-9]')
        self.assertEqual(await game.finish(), game.tokens())

    async def test_a_large_world_survives_two_failovers_in_a_row(self) -> None:
        await self.start_broker(1)
        nodes = await self.start_nodes("abc", write_herd(self.folder, "herd", 10_000), *SHORT_LEASE)
        game = await self.play_in_herd(nodes)
        for _ in range(2):
            owner = await self.runner_of("herd", nodes)
            await game.store_more()
            owner.kill()
            nodes.remove(owner)
        self.assertEqual(await game.finish(), game.tokens())
        self.assertEqual(nodes[0].metric("inexact_recoveries_total"), 0)

    async def test_a_full_stream_is_pruned_and_takes_writes_again(self) -> None:
        await self.start_broker(1)
        herd = write_herd(self.folder, "herd", 1000)
        node = await self.start_node("a", herd, *STAY, "--checkpoint-interval", 0.5)
        game = await self.play_in_herd([node])
        await until(lambda: node.metric("checkpoints_total") > 10)

        stream = await until(lambda: self.broker.stream(RECORDINGS))
        await self.broker.limit_stream(RECORDINGS, stream["state"]["bytes"] + 10_000)
        await until(lambda: node.metric("recording_failures_total") > 0)
        stored = node.metric("checkpoints_total")
        await until(lambda: node.metric("checkpoints_total") > stored + 6)
        await game.store_more()

    async def test_pieces_fit_a_small_max_payload_and_a_tiny_one_is_refused(self) -> None:
        await self.start_broker(1, "max_payload: 32KB")
        herd = write_herd(self.folder, "herd", 5000)
        owner, heir = await self.start_nodes("ab", herd, *STAY)
        self.assertEqual(await owner.stop(), 0)
        await self.runner_of("herd", [heir])
        self.assertEqual(heir.metric("recoveries_total"), 2)

        self.folder /= "tiny"
        self.folder.mkdir()
        await self.start_broker(1, "max_payload: 4KB")
        node = self.launch("c")
        self.assertEqual(await node.exit_code(), 2)
        self.assertIn("max_payload is 4096", node.said())
