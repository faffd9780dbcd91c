"""Moving mobs between worlds, on one node and across nodes."""

import asyncio
from contextlib import suppress

from case import LONG_LEASE, SHORT_LEASE, ClusterCase
from clients import FLOOR, IN_SIGHT, PLAYER, Witness
from processes import ARENA, Node
from serving import until

import mobmind
from mobmind import Vec3
from mobmind import messages as m

THERE = Vec3(18.5, 0, 2.5)


class MovingTest(ClusterCase):
    async def start_alone(self, *words: object) -> Node:
        node = Node(self.stack, self.folder, "alone", ARENA, *words)
        await node.ready()
        return node

    async def join_both(self, nodes: list[Node]) -> tuple[Witness, Witness]:
        here = await self.join(Witness(nodes, role=m.Role.HOST))
        await here.create_world("crypt", "arena")
        return here, await self.join(Witness(nodes, role=m.Role.HOST, world="crypt"))

    async def check_moves(self, here: Witness, there: Witness) -> None:
        await here.send(m.SetPlayer(PLAYER, IN_SIGHT))
        await until(lambda: here.replica.entities[1].target == PLAYER)
        # The damage comes first, though both are sent in one tick.
        here.send(m.Damage(target=1, amount=30))
        self.assertEqual((await here.move_mob(1, "crypt", THERE, yaw=45, new_id=7)).id, 7)
        mob = await until(lambda: there.replica.entities.get(7))
        await until(lambda: mob.health == 70)
        self.assertEqual((mob.archetype, mob.at.x, round(mob.turn_to)), ("hunter", THERE.x, 45))
        self.assertNotIn(1, here.replica.entities)
        back = await there.move_mob(7, "arena", THERE)
        await until(lambda: back.id in here.replica.entities)

        await here.send(m.Damage(target=2, amount=10))
        for refusal, mob_id, world, at, new_id in (
            (m.Refusal.UNKNOWN_ID, 1, "crypt", THERE, 0),
            (m.Refusal.WRONG_KIND, PLAYER, "crypt", THERE, 0),
            (m.Refusal.BAD_VALUE, 2, "arena", THERE, 0),
            (m.Refusal.BAD_VALUE, 2, "crypt", THERE, 2**52),
            (m.Refusal.UNKNOWN_NAME, 2, "nowhere", THERE, 0),
            (m.Refusal.DUPLICATE_ID, 2, "crypt", THERE, 1),
            (m.Refusal.OFF_NAVMESH, 2, "crypt", Vec3(500, 0, 0), 0),
        ):
            await self.refused(refusal, here.move_mob(mob_id, world, at, new_id=new_id))
            self.assertEqual(here.replica.entities[2].health, 90)
        self.assertEqual(sorted(mob.id for mob in there.replica.mobs()), [1, 2])

    async def shuttle(self, hosts: tuple[Witness, Witness], count: int) -> asyncio.Task[None]:
        """Sends every token to the other world, again and again."""

        async def move(host: Witness, mob: int, world: str) -> None:
            with suppress(mobmind.RefusedError, mobmind.UnansweredError):
                await host.move_mob(mob, world, FLOOR)

        async def go_on() -> None:
            moves = set()
            while True:
                for host, world in zip(hosts, ("crypt", "arena"), strict=True):
                    tokens = [mob for mob in host.replica.mobs() if mob.archetype == "token"]
                    for mob in tokens[:2] if host.is_synced else []:
                        moves.add(asyncio.create_task(move(host, mob.id, world)))
                await asyncio.sleep(0.05)

        for serial in range(1, count + 1):
            last = await hosts[0].send(m.Spawn(archetype="token", at=FLOOR, health=serial))
        await until(lambda: hosts[0].durable >= last.sequence)
        return asyncio.create_task(go_on())

    async def check_each_is_in_one_world(self, hosts: tuple[Witness, Witness], count: int) -> None:
        await until(lambda: all(host.is_synced for host in hosts))
        # Moves between two worlds may overtake each other, but not by a whole round of resending.
        for host in hosts:
            await host.wait_for_tick(host.tick + 30)
        await until(lambda: sorted(hosts[0].tokens() + hosts[1].tokens()) == [*range(1, count + 1)])

    async def test_on_one_node(self) -> None:
        node = await self.start_alone()
        await self.check_moves(*await self.join_both([node]))
        observer = await self.join(Witness([node]))
        await self.refused(m.Refusal.FORBIDDEN, observer.move_mob(2, "crypt", THERE))

    async def test_across_nodes(self) -> None:
        await self.start_broker(1)
        nodes = await self.start_nodes("ab", *LONG_LEASE)
        await self.check_moves(*await self.join_both(nodes))
        self.assertEqual([list(node.worlds()) for node in nodes], [["arena"], ["crypt"]])

    async def test_a_mob_waits_in_the_recording_for_a_paused_world(self) -> None:
        node = await self.start_alone("--data", self.folder / "data")
        here, there = await self.join_both([node])
        await there.set_paused(True)
        moving = here.move_mob(1, "crypt", THERE, new_id=7)
        await until(lambda: 1 not in here.replica.entities)
        self.assertEqual(await node.stop(), 0)
        with self.assertRaises(mobmind.UnansweredError):
            await moving
        node.start()
        await until(lambda: len(there.epochs) == 2)
        await there.set_paused(False)
        await until(lambda: 7 in there.replica.entities)

    async def test_crashes_of_one_node_neither_lose_nor_double_a_mob(self) -> None:
        node = await self.start_alone(
            "--data", self.folder / "data", "--checkpoint-interval", "0.4"
        )
        hosts = await self.join_both([node])
        shuttling = await self.shuttle(hosts, 20)
        for crash in range(4):
            await until(lambda least=10 + 3 * crash: node.metric("moved_mobs_total") > least)
            node.kill()
            node.start()
            await node.ready()
            self.assertEqual(node.metric("inexact_recoveries_total"), 0)
        shuttling.cancel()
        await until(
            lambda: all(
                host.epoch == node.worlds()[name]["epoch"]
                for host, name in zip(hosts, ("arena", "crypt"), strict=True)
            )
        )
        await self.check_each_is_in_one_world(hosts, 20)

    async def test_a_failover_neither_loses_nor_doubles_a_mob(self) -> None:
        nodes = await self.start_three(*SHORT_LEASE)
        hosts = await self.join_both(nodes)
        shuttling = await self.shuttle(hosts, 20)
        await until(lambda: nodes[0].metric("moved_mobs_total") > 30)
        nodes[0].kill()
        heir = await self.runner_of("arena", nodes[1:])
        await until(lambda: len(hosts[0].epochs) > 1 and heir.metric("moved_mobs_total") > 0)
        shuttling.cancel()
        await self.check_each_is_in_one_world(hosts, 20)
