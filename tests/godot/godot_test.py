"""These tests run the add-on in the real engine against the real server."""

import asyncio
import os
import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import mobmind
import test_conformance
from harness import BUILD, GODOT, GODOT_PROJECT, ROOT, ServerCase
from mobmind import Vec3
from mobmind import messages as m
from stage import batch, frame_of

HERE = Path(__file__).resolve().parent


class OverTcp(test_conformance.Conformance, test_conformance.Access):
    """The add-on hosts and observes the same world as the Python library."""


class EveryTick(test_conformance.EveryTick):
    """Its reducers give the replica that the server's own snapshots give."""


class Encounter(test_conformance.Encounter):
    """It sends the commands of rules and skills, and reads their events."""


class OverWebSocket(OverTcp):
    def setUp(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, MOBMIND_WEBSOCKET="by address"))


class AsInABrowser(test_conformance.Conformance):
    def setUp(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, MOBMIND_WEBSOCKET="as in a browser"))


class Engine(ServerCase):
    async def godot(self, project: Path, *arguments: str | Path) -> str:
        output = await self.output_of(*GODOT, "--path", project, *arguments)
        self.assertNotRegex(output, "ERROR|WARNING")
        return output

    async def script(self, name: str, *arguments: str | Path, flags: Sequence[str] = ()) -> str:
        script = f"tests/{name}.gd"
        output = await self.godot(GODOT_PROJECT, *flags, "--script", script, "--", *arguments)
        self.assertIn("finished", output)
        return output

    async def test_the_manuals_steps_make_mobs_chase_the_player_of_an_empty_project(self) -> None:
        page = (ROOT / "docs/godot.md").read_text()
        steps = re.findall(r"(?m)^\d+\. .*", page)
        self.assertLessEqual(len(steps), 10)
        added = re.findall(r'_add\("(\w+)"', (HERE / "designer/designer.gd").read_text())
        self.assertEqual(re.findall(r"Add a `(\w+)`", "".join(steps)), added)

        game = self.folder / "game"
        shutil.copytree(HERE / "empty_game", game)
        shutil.copytree(HERE / "designer", game / "addons/designer")
        with zipfile.ZipFile(BUILD / "sdk/packages/mobmind-godot.zip") as addon:
            addon.extractall(game)
        editing = await self.output_of(*GODOT, "--path", game, "--editor")
        self.assertNotIn("SCRIPT ERROR", editing)
        (world,) = re.findall(r"mobmind serve (\S+toml)", page)
        port = await self.serve(world=game / world)
        played = await self.godot(game, "--", f"127.0.0.1:{port}")
        self.assertEqual(played.splitlines(), ["caught at x = 7", "caught at x = 13"])

    async def test_every_script_is_typed_and_free_of_warnings(self) -> None:
        await self.script("warnings")

    async def test_a_mob_node_moves_signals_animates_looks_and_flinches(self) -> None:
        # With a fixed step, no frame can pass over a whole flinch.
        await self.script("mob_nodes", flags=["--fixed-fps", "60"])

    async def test_damaged_frames_end_and_large_ones_cross_a_websocket_whole(self) -> None:
        port = await self.serve(world=ROOT / "tests/conformance/arena.toml")
        frame = self.folder / "frame"
        frame.write_bytes(frame_of(batch(11, m.MoveTarget(points=[Vec3()] * 3), m.Say("hello"))))
        await self.script("frames", frame, f"ws://127.0.0.1:{port}")

    async def test_the_server_shows_the_exported_shapes_and_markers(self) -> None:
        await self.script("export_yard", self.folder)
        rules = self.folder / "rules.toml"
        rules.write_text(rules.read_text() + "health = 77\n")
        await self.script("export_yard", self.folder)
        port = await self.serve("--stepped", world=self.folder / "world.toml")
        async with mobmind.Client(f"127.0.0.1:{port}", role=mobmind.Role.HOST) as client:
            replica = client.replica
            # The yard stands at x = 100, and its +X is the world's -Z.
            guard, door, lamp = replica.entities[3], replica.doors[7], replica.lamps[1]
            self.assertEqual((guard.archetype, round(guard.yaw_at(0))), ('night "guard"', 90))
            self.assertEqual((door.min, door.max), (Vec3(99.5, 0, -2), Vec3(100.5, 3, 2)))
            self.assertEqual((door.open, lamp.on, lamp.at), (True, False, Vec3(100, 3, -2)))
            self.assertEqual([mob.health for mob in replica.mobs() if mob.id != 3], [77] * 4)
            regions = [(region.name, region.safe) for region in replica.regions.values()]
            self.assertEqual(regions, [("camp", True)])
            for x, is_clear in ((110, False), (100, True)):
                sight = await client.line_of_sight(Vec3(x, 1, -3), Vec3(x, 1, 3))
                self.assertEqual(sight.clear, is_clear)
            await client.step(30)
            at = guard.position_at(client.tick)
            self.assertTrue(abs(at.x - 105) < 0.1 and at.z < -7, f"the guard is at {at}")

    async def test_two_windows_of_the_demo_see_the_same_mobs_and_the_boss_fight(self) -> None:
        server = f"127.0.0.1:{await self.serve(world=GODOT_PROJECT / 'demo/world/keep.toml')}"
        fighter, watcher = await asyncio.gather(
            self.script("play_demo", server, "fight"),
            self.script("play_demo", f"ws://{server}", "watch"),
        )
        self.assertRegex(fighter, r"^mobs \[\d+(, \d+){3}\]")
        self.assertEqual(fighter, watcher)
