"""Where worlds run, and making and destroying them from any node."""

import asyncio
import shutil

from case import LONG_LEASE, ClusterCase
from clients import FLOOR, Witness
from processes import ARENA
from released import HOST, LOSS, NAMES, SAMPLE, WORLDS, check_whole
from serving import until

import mobmind
from mobmind import messages as m


class WorldsTest(ClusterCase):
    async def test_worlds_spread_by_load_and_any_node_finds_them(self) -> None:
        await self.start_broker(1)
        first = await self.start_node("a", *LONG_LEASE)
        lobby = await self.join(Witness([first], role=m.Role.HOST, lobby=True))
        names = ["arena", *(f"room.{i}" for i in range(5))]
        await asyncio.gather(*(lobby.create_world(name, "arena") for name in names[1:]))
        nodes = [first, *[await self.start_node(name, *LONG_LEASE) for name in "bc"]]
        await until(lambda: [len(node.worlds()) for node in nodes] == [2, 2, 2])

        for name in names:
            for node in nodes:
                self.assertEqual((await self.join(Witness([node], world=name))).faults, [])
        self.assertEqual([world.name for world in (await lobby.list_worlds()).worlds], names)

        host = await self.join(Witness(nodes, role=m.Role.HOST))
        for _ in range(200):
            host.send(m.Spawn(archetype="token", at=FLOOR))
        await until(lambda: any(list(node.worlds()) == ["arena"] for node in nodes))

    async def test_a_world_made_at_run_time_outlasts_every_node(self) -> None:
        await self.start_broker(1)
        node = await self.start_node("a", *LONG_LEASE)
        lobby = await self.join(Witness([node], role=m.Role.HOST, lobby=True))
        made = await lobby.create_world("dungeon", "arena", stepped=True)
        host = await self.join(Witness([node], role=m.Role.HOST, world="dungeon"))
        self.assertEqual(host.epoch, made.epoch)
        # Enough for a checkpoint and a journal of several messages each.
        for serial in range(1, 12_001):
            place = mobmind.Vec3(13 + serial * 0.618 % 9, 0, 1.5 + serial * 0.377 % 3)
            host.send(m.Spawn(archetype="token", at=place, yaw=serial * 0.7, health=serial))
        await host.step(7)
        self.assertEqual(await node.stop(), 0)

        successor = await self.start_node("b", *LONG_LEASE)
        again = await self.join(Witness([successor], world="dungeon"))
        self.assertEqual((again.tick, again.tokens()), (7, list(range(1, 12_001))))

    async def test_what_the_last_release_left_in_a_broker_is_recovered_whole(self) -> None:
        shutil.copytree(SAMPLE / "streams", self.folder / "streams-0")
        await self.start_broker(1)
        node = await self.start_node("a", *WORLDS, *LONG_LEASE)
        for name in NAMES:
            host = await self.join(Witness([node], role=m.Role.HOST, world=name, host=HOST))
            await check_whole(self, host, name)
        self.assertNotRegex(node.said(), LOSS)

    async def test_any_node_destroys_a_world_and_its_recording(self) -> None:
        await self.start_broker(1)
        nodes = await self.start_nodes("ab", *LONG_LEASE, "--max-worlds", "1")
        lobby = await self.join(Witness(nodes, role=m.Role.HOST, lobby=True))
        old = await lobby.create_world("dungeon", "arena")
        host = await self.join(Witness(nodes, role=m.Role.HOST, world="dungeon"))
        await host.send(m.Spawn(archetype="token", at=FLOOR, health=1))
        self.assertEqual(list(nodes[1].worlds()), ["dungeon"])
        await self.refused(m.Refusal.LIMIT, lobby.create_world("third", "arena"))

        await lobby.destroy_world("dungeon")
        with self.assertRaisesRegex(mobmind.ClosedByServerError, "world_destroyed"):
            await host.wait_closed()
        with self.assertRaisesRegex(mobmind.ClosedByServerError, "unknown_world"):
            await self.join(Witness(nodes[1:], world="dungeon"))
        await until(lambda: self.recorded_subjects() == 2)
        await self.refused(m.Refusal.UNKNOWN_NAME, lobby.destroy_world("dungeon"))
        await self.refused(m.Refusal.DUPLICATE_ID, lobby.create_world("arena", "arena"))
        await self.refused(m.Refusal.UNKNOWN_NAME, lobby.create_world("dungeon", "nothing"))

        await lobby.create_world("dungeon", "arena")
        host = await self.join(Witness(nodes, role=m.Role.HOST, world="dungeon"))
        self.assertEqual((host.epoch > old.epoch, host.tokens()), (True, []))
        await host.destroy_world("dungeon")

    async def test_a_name_may_hold_what_a_subject_cannot(self) -> None:
        await self.start_broker(1)
        name = "é *.> $x"
        file = self.folder / "odd.toml"
        file.write_text(f'name = "{name}"\n{ARENA.read_text()}')
        owner = await self.start_node("a.1", file, *LONG_LEASE)
        other = await self.start_node("a.2", *LONG_LEASE)
        await until(lambda: list(other.worlds()) == ["arena"])
        self.assertEqual(
            len(list((await self.join(Witness([other], world=name))).replica.mobs())), 2
        )

        # The other node lacks its file.
        self.assertEqual(await owner.stop(), 0)
        await until(lambda: other.metric("cluster_waiting_worlds") == 1)

    async def test_old_checkpoints_leave_the_broker(self) -> None:
        await self.start_broker(1)
        node = await self.start_node("a", "--checkpoint-interval", "0.05")
        await until(lambda: node.metric("checkpoints_total") > 20)
        state = (await until(lambda: self.broker.stream("mobmind-recordings")))["state"]
        self.assertLess(state["messages"], state["last_seq"] / 2)

    def recorded_subjects(self) -> int:
        return (self.broker.stream("mobmind-recordings") or {})["state"]["num_subjects"]
