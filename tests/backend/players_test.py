"""Players' health and secrecy, a game's own mobs, and areas."""

import asyncio
import math
import re
import unittest
from ast import literal_eval
from pathlib import Path

from backend_rig import BackendRig, at
from rig import epoch_of, play
from serving import until

import mobmind as m

ANN, BOB, WOLF = 100, 101, 7


class Players(BackendRig):
    async def test_max_health_stands_apart_from_health(self) -> None:
        host = await self.start()
        await play(
            host,
            1,
            m.SetPlayer(ANN, at(30, 1), health=60, max_health=100),
            m.SetPlayer(BOB, at(30, 2), health=0, max_health=100),
            m.SetPlayer(102, at(30, 3), max_health=80),
            m.Heal(ANN, amount=30),
            m.SetPlayer(ANN, at(30, 1), max_health=200),
        )
        held = [host.replica.entities[player] for player in (ANN, BOB, 102)]
        self.assertEqual([(p.health, p.max_health) for p in held], [(90, 200), (0, 100), (80, 80)])
        self.assertEqual(held[1].state, m.MobState.DEAD)

    async def test_a_host_whose_players_were_removed_is_not_known(self) -> None:
        await self.serve("--host-grace", 0)
        watcher = await self.connect(role=m.Role.OBSERVER)
        for restarts in (False, True):
            host = await self.connect(host="zone")
            await host.send(m.SetPlayer(ANN, at(30, 1), health=60))
            await until(lambda: ANN in watcher.replica.entities)
            await host.close()
            await until(lambda: ANN not in watcher.replica.entities)
            if restarts:
                epoch = epoch_of(watcher)
                await self.stop()
                await self.serve("--host-grace", 0)
                await self.rejoined(watcher, epoch)
            back = await self.connect(host="zone")
            assert back.welcome
            self.assertFalse(back.welcome.host_known)
            await back.close()

    async def test_bad_entries_are_refused_alone_on_request(self) -> None:
        host, other = await self.start(), await self.connect(host="other")
        await play(other, 1, m.SetPlayer(BOB, at(30, 2)))
        entries = [m.SetPlayer(player, at(30, 1)) for player in (BOB, ANN, 1, 0)]
        entries += [m.SetPlayer(102, at(math.inf, 1)), m.SetPlayer(103), m.SetPlayer(104, at(9, 9))]
        await self.refused(m.Refusal.NOT_OWNER, "", play(host, 1, m.SetPlayers(entries[:2])))
        (result,) = await play(host, 1, m.SetPlayers(entries, each_alone=True))
        self.assertEqual(
            [(entry.index, entry.id, entry.refusal.name) for entry in result.refused],
            [
                (0, BOB, "NOT_OWNER"),
                (2, 1, "DUPLICATE_ID"),
                (3, 0, "BAD_VALUE"),
                (4, 102, "BAD_VALUE"),
                (5, 103, "BAD_VALUE"),
            ],
        )
        await self.stop()
        await self.serve("--stepped")
        watcher = await self.connect(role=m.Role.OBSERVER)
        self.assertEqual(set(watcher.replica.entities), {1, ANN, BOB, 104})

    async def test_a_hidden_player_reaches_no_other_players_client(self) -> None:
        host = await self.start()
        await play(host, 1, m.SetPlayer(ANN, at(30, 1)), m.SetPlayer(BOB, at(30, 2)))
        ann, bob = await self.follow(ANN), await self.follow(BOB)
        told: list[m.Event] = []
        bob.on_tick(lambda batch: told.extend(batch.events))
        secret = at(31.25, 1)
        await play(host, 1, m.SetPlayer(ANN, secret, hidden=True), m.MakeNoise(secret, 1, ANN))
        await play(host, 1, m.SetPlayer(102, secret, hidden=True), m.SetPlayer(ANN, secret))
        await asyncio.gather(ann.wait_for_tick(host.tick), bob.wait_for_tick(host.tick))
        self.assertEqual(told, [m.Event(ANN, m.Subject.PLAYER, m.Left())])
        self.assertEqual(set(ann.replica.entities), {1, ANN, BOB})
        self.assertEqual(set((await self.follow(BOB)).replica.entities), {1, BOB})
        self.assertTrue(host.replica.entities[ANN].hidden)
        await play(host, 1, m.SetPlayer(ANN, at(33, 1), hidden=False))
        await bob.wait_for_tick(host.tick)
        self.assertNotIn(secret, [getattr(event.body, "at", None) for event in told])
        self.assertEqual(bob.replica.entities[ANN].at, at(33, 1))

    async def test_others_neither_see_hurt_nor_draw_a_quest_mob(self) -> None:
        host = await self.start()
        await play(host, 1, m.SetPlayer(ANN, at(10, 9)), m.SetPlayer(BOB, at(34, 5)))
        ann, bob = await self.follow(ANN), await self.follow(BOB)
        await play(host, 40, m.Spawn(WOLF, "wolf", at(35, 5), label="quest 3", visible_to=[ANN]))
        await self.refused(m.Refusal.WRONG_KIND, "visible", play(host, 1, m.Damage(WOLF, BOB, 5)))
        self.assertEqual(host.replica.entities[WOLF].target, 0)
        await play(host, 40, m.SetPlayer(ANN, at(31, 5)), m.Damage(WOLF, ANN, 5))
        await asyncio.gather(ann.wait_for_tick(host.tick), bob.wait_for_tick(host.tick))
        wolf = ann.replica.entities[WOLF]
        self.assertEqual((wolf.target, wolf.health, wolf.label), (ANN, 95, "quest 3"))
        self.assertNotIn(WOLF, bob.replica.entities)
        await self.stop()
        await self.serve("--stepped")
        self.assertEqual((await self.follow(ANN)).replica.entities[WOLF].label, "quest 3")
        self.assertNotIn(WOLF, (await self.follow(BOB)).replica.entities)

    async def test_splits_inherit_their_label_and_stop_at_max_entities(self) -> None:
        host = await self.start("--max-entities", 5)
        await play(host, 2, m.Spawn(9, "slime", at(30, 5), label="ooze"), m.Kill(9))
        rats = [mob.label for mob in host.replica.mobs() if mob.archetype == "rat"]
        self.assertEqual(rats, ["ooze"] * 3)


class Areas(BackendRig):
    async def inside(self, host: m.Client, query: m.AreaQuery) -> list[int]:
        return [entity.id for entity in (await host.area(query)).entities]

    async def test_circles_cones_lines_and_walls(self) -> None:
        host = await self.start()
        places = {10: at(25, 5), 11: at(22, 9), 12: at(28, 7.5), 13: at(17.5, 5.5)}
        rats = (m.Spawn(rat, "rat", place) for rat, place in places.items())
        private = m.Spawn(14, "rat", at(22, 3), visible_to=[BOB])
        await play(host, 1, *rats, private, m.SetPlayer(ANN, at(22, 5)))
        for expected, shape in [
            ([10, 11, 12], {}),
            ([10, 11, 13, 12], {"through_walls": True}),
            ([10, 12], {"yaw": 90, "angle": 60}),
            ([10], {"yaw": 90, "width": 1}),
            ([11], {"width": 1}),
        ]:
            query = m.AreaQuery(at(22, 5), 8, viewer=ANN, **shape)  # type: ignore[arg-type]
            self.assertEqual(await self.inside(host, query), expected, shape)
        self.assertEqual(await self.inside(host, m.AreaQuery(at(22, 5), 2.1)), [ANN, 14])
        await self.refused(m.Refusal.BAD_VALUE, "radius", host.area(m.AreaQuery(at(1, 1), 201)))

    async def test_the_past_is_as_it_was_in_the_server_and_in_a_replica(self) -> None:
        host = await self.start()
        await play(host, 1, m.Spawn(WOLF, "wolf", at(25, 2)))
        wolf, seen = host.replica.entities[WOLF], {}
        for step in range(40):
            order = m.OrderMove(WOLF, at(25 + step % 12, 8 - step % 7), 6)
            leap = m.Teleport(WOLF, at(10, 9))
            await play(host, 1, *([leap] if step == 33 else [order] * (step % 3 == 0)))
            seen[host.tick] = wolf.position_at(host.tick)
        await play(host, 1, m.Spawn(9, "rat", seen[host.tick - 10]))
        for tick in range(host.tick - 20, host.tick):
            (found,) = (await host.area(m.AreaQuery(seen[tick], 0.01, as_of=tick))).entities
            self.assertLess(math.dist(found.at, seen[tick]), 0.001)
            self.assertLess(math.dist(wolf.position_at(tick), seen[tick]), 0.001)
        too_old = m.AreaQuery(at(1, 1), 1, as_of=host.tick - 21)
        await self.refused(m.Refusal.OUT_OF_RANGE, "as_of", host.area(too_old))


class Manual(unittest.TestCase):
    def test_the_protocols_test_vectors_hold(self) -> None:
        page = (Path(__file__).parents[2] / "docs/protocol.md").read_text()
        rows = re.findall(r"^\| (\(.*\)) \| (.*) \| (.*) \| (.*) \|$", page, re.MULTILINE)
        self.assertEqual(len(rows), 7)
        for points, tick, position, yaw in rows:
            motion = m.MoveTarget(points=[m.Vec3(*p) for p in literal_eval(f"[{points}]")], speed=2)
            mob = m.Entity(1, turn_rate=90, motion=motion, tick_rate=10)
            self.assertLess(math.dist(mob.position_at(float(tick)), literal_eval(position)), 1e-6)
            self.assertAlmostEqual(mob.yaw_at(float(tick)), float(yaw))


if __name__ == "__main__":
    unittest.main()
