"""These transcripts show what each event does to the replica, and which callbacks it causes, in
every library.
"""

from dataclasses import replace
from typing import Any

from mobmind import Vec3
from mobmind import messages as m
from packing import sized, varint
from stage import BIG, GHOUL, Transcript, batch, for_each_library, frame_of, of_mob

# At 2 m/s it reaches the corner after 10 ticks, and the end after 30.
CORNER = m.MoveTarget(points=[Vec3(0, 0, 2), Vec3(4, 0, 2)], speed=2)


def of_player(body: m.EventBody) -> m.Event:
    return m.Event(2, m.Subject.PLAYER, body)


def of_world(body: m.EventBody) -> m.Event:
    return m.Event(body=body)


def with_unknown_tag(one: m.ServerBody, other: m.ServerBody) -> bytes:
    """Two frames that differ only in a tag or an enum show where that byte is."""
    return bytes(a if a == b else 250 for a, b in zip(frame_of(one), frame_of(other), strict=True))


def rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return round(value, 3)


class Replica(Transcript):
    async def asyncSetUp(self) -> None:
        await super().asyncSetUp()
        self.puppet, self.peer = await self.connect()
        self.tick = 10

    async def play(self, *events: m.Event | m.EventBody, after: int = 1) -> Any:
        """This sends the events that many ticks later, and gives the replica."""
        empty = [batch(self.tick + n) for n in range(1, after)]
        self.tick += after
        self.peer.send(*empty, batch(self.tick, *events))
        await self.puppet.until(f"tick {self.tick}")
        return (await self.puppet.state())["replica"]

    async def ghoul(self, *events: m.EventBody, after: int = 1) -> Any:
        return (await self.play(*events, after=after))["entities"][str(BIG)]

    def assert_pose(self, entity: Any, positions: Any, yaws: Any) -> None:
        """The poses are those of now, of half a tick later and of 30 ticks later."""
        self.assertEqual(rounded([entity["positions"], entity["yaws"]]), [positions, yaws])

    async def test_a_mob_follows_its_corners_and_keeps_its_yaw_on_arrival(self) -> None:
        mob = await self.ghoul(CORNER)
        self.assert_pose(mob, [[0, 0, 0], [0, 0, 0.1], [4, 0, 2]], [0, 0, 90])
        mob = await self.ghoul(after=14)
        self.assert_pose(mob, [[0.8, 0, 2], [0.9, 0, 2], [4, 0, 2]], [36, 40.5, 90])
        mob = await self.ghoul(m.Arrived(Vec3(1, 0, 2)))
        self.assert_pose(mob, [[1, 0, 2]] * 3, [45] * 3)

    async def test_the_last_second_is_remembered(self) -> None:
        await self.ghoul(CORNER)
        mob = await self.ghoul(m.Placed(Vec3(7, 0, 7), 30), after=18)
        self.assertEqual(rounded(mob["before"]), [[0.8, 0, 2], 36])
        mob = await self.ghoul(m.Turned(30, 40), after=4)
        self.assertEqual(rounded(mob["before"]), [[7, 0, 7], 30])

    async def test_a_path_is_measured_in_3d_and_may_repeat_a_point(self) -> None:
        points = [Vec3(0, 0, 1), Vec3(0, 0, 1), Vec3(6, 8, 1)]
        mob = await self.ghoul(m.MoveTarget(points=points, speed=2))
        self.assertEqual(rounded(mob["positions"][2]), [3, 4, 1])

    async def test_a_mob_that_enters_late_in_a_long_life_is_where_it_would_have_been(self) -> None:
        # Single precision cannot tell these ticks apart.
        start = 4_000_000_000
        walking = replace(GHOUL, motion=CORNER, motion_start=start, state=m.MobState.RETURN)
        self.peer.send(m.Snapshot(start + 15, True, True, events=[of_mob(walking)]))
        await self.puppet.calls(f"removed {BIG}", f"added {BIG}", "synced")
        mob = (await self.puppet.state())["replica"]["entities"][str(BIG)]
        self.assert_pose(mob, [[1, 0, 2], [1.1, 0, 2], [4, 0, 2]], [45, 49.5, 90])
        self.assertEqual(mob["enums"][1], "RETURN")

    async def test_a_turn_takes_the_shorter_way_and_goes_on_while_strafing(self) -> None:
        mob = await self.ghoul(m.Turned(10, 280), replace(CORNER, yaw=10, strafing=True))
        self.assert_pose(mob, [[0, 0, 0], [0, 0, 0.1], [4, 0, 2]], [10, 5.5, 280])
        half_turn = await self.ghoul(m.Turned(180, 0))
        self.assertEqual(rounded(half_turn["yaws"]), [180, 184.5, 0])

    async def test_only_a_report_moves_a_mob_whose_path_is_advice(self) -> None:
        self.assert_pose(await self.ghoul(replace(CORNER, advisory=True)), [[0, 0, 0]] * 3, [0] * 3)
        mob = await self.ghoul(m.Placed(Vec3(7, 0, 7), 30), m.Arrived(Vec3(4, 0, 2)))
        self.assert_pose(mob, [[7, 0, 7]] * 3, [30] * 3)

    async def test_a_teleport_ends_a_path(self) -> None:
        mob = await self.ghoul(CORNER, m.Placed(Vec3(7, 0, 7), 30))
        self.assert_pose(mob, [[7, 0, 7]] * 3, [30] * 3)

    async def test_each_plain_event_sets_its_fields(self) -> None:
        profile = m.ProfileChanged(m.MobType.ALLY, 1, 2, 3, 4, "rats", True)
        signals = m.Detected(True), m.Aggression(False), m.ActionDelay(True)
        moods = m.StateChanged(m.MobState.FLEE), m.RateChanged(m.Rate.WATCHED), m.Animation("run")
        mob = await self.ghoul(profile, *signals, *moods, m.HealthSet(5, 9))
        self.assertEqual(mob["names"], ["ghoul", "rats", "run"])
        self.assertEqual(mob["enums"], ["ALLY", "FLEE", "WATCHED", "STANDING"])
        self.assertEqual(mob["flags"], [True, False, True, True])
        self.assertEqual([mob["profile"], mob["health"]], [[1, 2, 3, 4], [5, 9]])
        self.assertEqual((await self.ghoul(m.Healed(health=7)))["health"], [7, 9])
        self.assertEqual((await self.ghoul(m.Damaged(health=0)))["health"], [0, 9])

    async def test_a_renewed_effect_keeps_its_place(self) -> None:
        started = (m.Effect(name, value=True) for name in "abca")
        mob = await self.ghoul(*started, m.Effect("b"), m.Effect("z"))
        self.assertEqual(mob["names"][3:], ["a", "c"])

    async def test_a_player_moves_dies_and_lives_again(self) -> None:
        moved = m.PlayerMoved(Vec3(1, 2, 3), 90, Vec3(4, 0, 0), m.Stance.CROUCHING)
        life: list[m.EventBody] = [m.PlayerJoined(health=9), moved, m.PlayerDied()]
        life.append(m.ProfileChanged(radius=5))
        hero = (await self.play(*map(of_player, life)))["entities"]["2"]
        self.assert_pose(hero, [[1, 2, 3]] * 3, [90] * 3)
        self.assertEqual([hero["player"], hero["velocity"]], [True, [4, 0, 0]])
        self.assertEqual(hero["enums"][1::2], ["DEAD", "CROUCHING"])
        self.assertEqual([hero["health"][0], hero["profile"][3]], [0, 0])
        dead = m.StateChanged(m.MobState.DEAD)
        both = (await self.play(of_player(m.Revived(4)), dead, m.Revived(3)))["entities"]
        lives = [(both[key]["enums"][1], both[key]["health"][0]) for key in ("2", str(BIG))]
        self.assertEqual(lives, [("IDLE", 4), ("DEAD", 3)])

    async def test_each_kind_of_fixture_has_its_own_ids_until_a_reset(self) -> None:
        made: list[m.EventBody] = [m.Door(1, True), m.Lamp(1), m.Thing(1, "key", present=True)]
        held = await self.play(*map(of_world, [*made, m.FixtureLeft(m.FixtureKind.LAMP, 1)]))
        self.assertEqual([held["lamps"], held["things"]], [{}, {"1": ["key", [0, 0, 0]]}])
        held = await self.play(of_world(m.Thing(1)))
        self.assertEqual([held["doors"]["1"][0], held["things"]], [True, {}])
        self.peer.send(m.Snapshot(50, True, True))
        await self.puppet.calls(f"removed {BIG}", "synced")
        self.assertEqual((await self.puppet.state())["replica"]["doors"], {})

    async def test_callbacks_see_the_new_target_and_leaving_loses_none(self) -> None:
        hunt = m.TargetChanged(5), m.TargetFound(5), m.TargetLost(5), m.TargetFound(6)
        self.peer.send(batch(11, *hunt, m.Left(), m.TargetLost(6), of_mob(m.Spawned(), 3)))
        targets = f"changed {BIG} 5", f"found {BIG} 5", f"lost {BIG} 0", f"found {BIG} 6"
        await self.puppet.calls(*targets, f"removed {BIG}", "added 3", "tick 11")
        self.peer.send(batch(12, of_mob(m.Despawned(), 3)))
        await self.puppet.calls("removed 3", "tick 12")

    async def test_what_a_newer_server_adds_is_passed_over(self) -> None:
        hurt = m.Damaged(health=7)
        self.peer.send(
            with_unknown_tag(
                batch(11, m.Detected(True), hurt), batch(11, m.Aggression(True), hurt)
            ),
            with_unknown_tag(m.Ping(5), m.Pong(5)),
            with_unknown_tag(*(batch(12, m.StateChanged(m.MobState(n))) for n in (1, 2))),
        )
        self.tick = 12
        mob = await self.ghoul()
        self.assertEqual([mob["flags"], mob["health"][0]], [[False] * 4, 7])
        self.assertIn(mob["enums"][1], ("", "250", "UNKNOWN", "UNKNOWN_250"))

    async def test_a_callback_that_throws_loses_nothing(self) -> None:
        self.only_for("typescript", "csharp", "python")
        mob = await self.ghoul(m.Say("throw"), m.Damaged(health=1))
        self.assertEqual(mob["health"][0], 1)
        self.assertEqual(await self.puppet.next("thrown"), "on purpose")

    async def test_the_drawing_clock_stops_soon_after_the_batches_and_while_paused(self) -> None:
        while (now := (await self.puppet.state())["now"]) < 14:
            self.assertGreaterEqual(now, 10)
        self.assertEqual((now, (await self.puppet.state())["now"]), (14, 14))
        self.peer.send(m.WorldStatus(10, paused=True))
        await self.play()
        self.assertEqual((await self.puppet.state())["now"], 11)


class CompactReplica(Replica):
    """The same transcripts must hold in the compact encoding."""

    compact = True

    async def asyncSetUp(self) -> None:
        self.only_for("cpp", "typescript", "csharp", "python")
        await super().asyncSetUp()
        self.assertTrue(self.peer.hello.compact)

    async def test_unknown_kinds_and_fields_are_passed_over(self) -> None:
        unknown_kind = sized(varint(250) + b"\x01\xff\xff")
        # The ghoul has the key 1. Its `value` is set, and so is a field that nobody knows yet.
        longer = sized(varint(m.EVENT_KINDS[m.Detected]) + b"\x01\x03\xff\xff")
        self.peer.send(m.Batch(11, packed=unknown_kind + longer))
        self.tick = 11
        self.assertEqual((await self.ghoul())["flags"], [True, False, False, False])

    async def test_malformed_packing_stops_the_client(self) -> None:
        def of_ghoul(kind: type[m.EventBody], fields: bytes) -> bytes:
            return sized(varint(m.EVENT_KINDS[kind]) + b"\x01" + fields)

        for packed in (
            b"\x09\x01",
            b"\xff" * 11,
            sized(varint(0) + varint(65_536) + b"name"),
            of_ghoul(m.Animation, b"\x01\x7e"),
            of_ghoul(m.Arrived, b"\x01\x07"),
            of_ghoul(m.MoveTarget, b"\x04" + varint(2**40)),
        ):
            puppet, peer = await self.connect()
            peer.send(m.Batch(11, packed=packed))
            self.assertRegex(await puppet.next("call"), "^stopped protocol", packed.hex())


for_each_library(globals(), Replica, CompactReplica)
