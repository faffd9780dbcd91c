"""Nodes and brokers that die, freeze, are cut off or are stopped, under a game in progress."""

from case import LONG_LEASE, SHORT_LEASE, ClusterCase
from clients import Witness
from processes import Cable, Node
from serving import until


async def ticks_on(node: Node, ticks: int = 20) -> None:
    goal = node.worlds()["arena"]["tick"] + ticks
    await until(lambda: node.worlds()["arena"]["tick"] >= goal)


class FailureTest(ClusterCase):
    async def test_another_node_resumes_the_worlds_of_a_killed_one(self) -> None:
        nodes = await self.start_three(*SHORT_LEASE, "--checkpoint-interval", "0.3")
        game, observer = await self.start_game(nodes)
        await until(lambda: nodes[0].metric("checkpoints_total") > 4)
        stored_tick = observer.tick
        await game.store_more()
        nodes[0].kill()

        heir = await self.runner_of("arena", nodes[1:])
        await until(lambda: len(observer.epochs) > 1)
        await self.check_every_command_applied_once(game, observer)
        self.assertGreater(heir.first_tick_of("arena"), stored_tick)
        self.assertEqual(heir.metric("inexact_recoveries_total"), 0)

        nodes[0].start()
        await nodes[0].ready()
        self.assertEqual((await self.join(Witness(nodes[:1]))).epoch, observer.epoch)

    async def test_a_node_that_was_frozen_past_its_lease_gives_way(self) -> None:
        frozen, *others = await self.start_three(*SHORT_LEASE, "--heartbeat-timeout", "600")
        # They know no other node, and stay with this one while it is frozen.
        game, observer = await self.start_game([frozen])
        frozen.freeze()
        heir = await self.runner_of("arena", others)
        newcomer = await self.join(Witness(others))
        frozen.thaw()

        await until(lambda: observer.epoch == newcomer.epoch)
        await self.check_every_command_applied_once(game, newcomer)
        await until(lambda: frozen.metric("fenced_worlds_total") == 1)
        self.assertEqual((frozen.worlds(), list(heir.worlds())), ({}, ["arena"]))
        await until(lambda: frozen.said().count("joined the cluster") == 2)

    async def test_the_game_outlives_the_brokers_leader(self) -> None:
        nodes = await self.start_three("--no-rebalance")
        game, observer = await self.start_game(nodes)
        for stream in ("mobmind-recordings", "KV_mobmind"):
            before = await until(lambda name=stream: self.broker.stream(name))
            self.assertEqual(len(before["copies"]), 2)
            leader = self.broker.servers[before["leader"]]
            leader.kill()
            await observer.sees_a_whole_hunt()
            await game.store_more()
            await until(lambda: all(node.metric("broker_up") for node in nodes))
            leader.start()
            await until(lambda: self.broker.stream("mobmind-recordings"))

        # What was written across the elections is what another node reads.
        owner = await self.runner_of("arena", nodes)
        epochs = len(observer.epochs)
        self.assertEqual(await owner.stop(), 0)
        await until(lambda: len(observer.epochs) > epochs)
        await self.check_every_command_applied_once(game, observer)

    async def test_a_draining_node_hands_over_with_nothing_lost(self) -> None:
        # Only its last write can hold what it did.
        leaving, *others = await self.start_three(*LONG_LEASE, "--sync-interval", "1")
        game, observer = await self.start_game([leaving])
        first_epoch = observer.epoch
        self.assertEqual(await leaving.stop(), 0)

        heir = await self.runner_of("arena", others)
        await until(lambda: observer.epoch != first_epoch)
        await self.check_every_command_applied_once(game, observer)
        self.assertEqual(heir.first_tick_of("arena"), observer.last_ticks[first_epoch])
        await until(lambda: heir.metric("cluster_nodes") == 2)

    async def test_a_node_that_is_cut_off_ticks_on_and_then_loses_that(self) -> None:
        await self.start_broker(1)
        cable = Cable(self.broker.ports[0])
        await cable.plug()
        self.addCleanup(cable.cut)
        url = f"nats://127.0.0.1:{cable.port}"
        island = await self.start_node("a", *SHORT_LEASE, MOBMIND_NATS=url)
        game, observer = await self.start_game([island])
        heir = await self.start_node("b", *LONG_LEASE)
        cable.cut()
        await until(heir.worlds)
        roamer = await self.join(Witness([heir, island], longest_backoff=0.2))
        await ticks_on(island)
        self.assertEqual((island.status("/readyz"), island.metric("broker_up")), (200, 0))
        self.assertGreater(roamer.epoch, observer.epoch)

        self.assertEqual(await heir.stop(), 0)
        await until(lambda: any("older epoch" in error for error in roamer.errors))
        old_epoch = observer.epoch
        await cable.plug()
        await until(lambda: observer.epoch != old_epoch and roamer.epoch == observer.epoch)
        await self.check_every_command_applied_once(game, roamer)
        self.assertEqual(island.metric("fenced_worlds_total"), 1)

    async def test_while_the_broker_is_away_only_a_node_with_the_flag_pauses(self) -> None:
        await self.start_broker(1)
        careful = await self.start_node("a", "--lease", "1", "--pause-without-lease")
        bold = await self.start_node("a", "--lease", "1", "--cluster", "other")
        game, observer = await self.start_game([careful])
        [server] = self.broker.servers.values()
        pauses = careful.said().count("stand still")
        server.kill()
        await until(lambda: careful.said().count("stand still") > pauses)
        await ticks_on(bold, 5)
        paused_at = careful.worlds()["arena"]["tick"]
        await ticks_on(bold)
        self.assertEqual(careful.worlds()["arena"]["tick"], paused_at)

        server.start()
        await self.check_every_command_applied_once(game, observer)
        await until(lambda: bold.metric("broker_up"))
        self.assertEqual((len(observer.epochs), bold.metric("claimed_worlds_total")), (1, 1))

    async def test_a_drain_that_cannot_store_says_so(self) -> None:
        await self.start_broker(1)
        node = await self.start_node("a", "--drain-timeout", "0.2")
        await until(node.worlds)
        next(iter(self.broker.servers.values())).kill()
        self.assertEqual(await node.stop(), 1)
        self.assertIn("without a last checkpoint", node.said())
