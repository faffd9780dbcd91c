"""Reloads, and the subcommands of mobmind-client that ask one thing."""

import os
import unittest

from backend_rig import BackendRig
from hunting import FAR_AWAY, HERO
from rig import edit, play
from serving import until

import mobmind as m

WOLF = "[archetypes.wolf]\nsight = { radius = 6, angle = 360 }\n"


class Reloads(BackendRig):
    def versions(self) -> set[str]:
        return {world["content"] for world in self.worlds().values()}

    async def test_all_worlds_of_a_template_take_it_or_none(self) -> None:
        zone = await self.start()
        await self.lobby.create_world("crypt", "hunt", stepped=True)
        crypt = await self.connect(world="crypt")
        await play(crypt, 1, m.Spawn(7, "wolf", FAR_AWAY))
        before = self.versions()
        edit(self.world, WOLF, "")
        (report,) = (await self.lobby.reload()).templates
        self.assertRegex(report.error, 'in world "crypt", the archetype "wolf" has gone')
        self.assertEqual({w.name: bool(w.error) for w in report.worlds}, {"hunt": 0, "crypt": 1})
        await play(zone, 1, m.Spawn(7, "wolf", FAR_AWAY), m.Remove(7))
        await self.lobby.create_world("later", "hunt")
        self.assertEqual(self.versions(), before)
        self.assertEqual({report.content}, before)

        # A spawn that waits for its tick cannot come between the check and the reload.
        await play(crypt, 1, m.Remove(7))
        late = crypt.send(m.Spawn(8, "wolf", FAR_AWAY))
        await crypt.sight(1)
        (report,) = (await self.lobby.reload()).templates
        await play(crypt, 1)
        await play(zone, 1)
        await self.refused(m.Refusal.UNKNOWN_NAME, "wolf", late)
        await until(lambda: self.versions() == {report.content})
        self.assertNotEqual({report.content}, before)

    async def test_it_names_what_needs_a_restart_and_what_is_misspelt(self) -> None:
        self.world = self.files / "arena.toml"
        await self.start()
        edit(self.world, "\nmobs =", "\nambient_light = 0.5\nmobs =")
        edit(self.world, "count = 6", "count = 7")
        os.utime(self.files / "arena.map", (1, 1))
        (report,) = (await self.lobby.reload()).templates
        level = str(self.files / "arena.map")
        self.assertEqual(report.needs_restart, ("ambient_light", "spawners", level))
        await self.logged("need a restart: ambient_light, spawners")
        edit(self.world, '"boss"', '"bos"')
        self.assertRegex(
            self.client("reload", code=1), r'arena.toml:\d+: .*unknown archetype "bos"'
        )

    async def test_it_adds_the_templates_of_a_folder(self) -> None:
        (folder := self.folder / "templates").mkdir()
        await self.start("--template", folder)
        (folder / "cave.toml").write_text(self.world.read_text())
        (folder / "torn.toml").write_text("level = [")
        _, cave, torn = (await self.lobby.reload()).templates
        self.assertEqual((cave.name, cave.added, cave.error), ("cave", True, ""))
        self.assertIn("torn.toml:1", torn.error)
        self.assertEqual((await self.lobby.create_world("mine", "cave")).content, cave.content)
        (folder / "torn.toml").unlink()
        self.assertIn("cave: reloaded", self.client("reload"))
        await self.kill()
        await self.serve("--template", folder)
        self.assertIn("mine", self.worlds())


class CommandLine(BackendRig):
    async def test_an_operator_looks_at_a_world_and_changes_it(self) -> None:
        await self.serve()
        spawn = "do", "spawn", "archetype=wolf", "id=7", "at=30,0,5", "label=big bad"
        self.assertRegex(self.client(*spawn), r"done in tick \d+: mob 7")
        self.client("do", "damage", "target=7", "amount=12")
        self.assertRegex(self.client("list"), r"7  wolf .* 88/100 .*30.0,.*big bad")
        self.assertIn("state: idle", self.client("why", 7))
        for reason, words in {
            "99 is not in this world": ("do", "kill", "target=99"),
            'unknown key "amuont"': ("do", "damage", "target=7", "amuont=1"),
            'no archetype "wolv"': ("do", "spawn", "archetype=wolv", "at=30,0,5"),
            "there is no mob 99": ("why", 99),
            "there is no player 7": ("kick", 7),
            'no template "cave"': ("create", "a", "--template", "cave"),
            'no world "a"': ("destroy", "a"),
        }.items():
            self.assertIn(reason, self.client(*words, code=1))
        self.assertIn("not KEY=VALUE", self.client("do", "kill", "7", code=2))

    async def test_do_takes_the_commands_of_encounters_and_levels(self) -> None:
        self.world.write_text(
            self.world.read_text() + "[archetypes.wolf.modes.mad]\n[groups.den]\n"
        )
        await self.serve()
        self.client("create", "crypt", "--template=hunt", "--multiply", "health=2")
        watcher = await self.connect(role=m.Role.OBSERVER, world="crypt")
        for words in (
            "spawn archetype=wolf id=7 at=30,0,5 group=den multiply.health=3",
            "mode mob=7 mode=mad",
            "skill source=7 skill=fire at=30,0,8",
            "spawner name=nest archetype=rat count=2 at=10,0,8 radius=1",
            "obstacle id=1 min=12,0,1 max=13,2,2",
            "region name=town min=0,0,0 max=4,2,4 safe=true",
            "light ambient=0.5",
            "signal signal=dawn group=den",
        ):
            self.client("do", *words.split(), "--world=crypt")
        held = watcher.replica
        await until(lambda: held.zones and held.regions)
        self.assertEqual((held.entities[7].mode, held.entities[7].max_health), ("mad", 600))
        self.assertEqual((len(held.entities), list(held.obstacles)), (4, [1]))
        self.assertIn(
            "no stat", self.client("create", "a", "--template=hunt", "--multiply=a=2", code=2)
        )

    async def test_an_operator_keeps_instances_and_kicks_a_player(self) -> None:
        await self.serve()
        self.client("create", "crypt", "--template", "hunt")
        self.assertRegex(self.client("worlds"), r"(?s)crypt +hunt +running.*template hunt")
        host = await self.connect(world="crypt")
        await host.send(m.SetPlayer(HERO, FAR_AWAY))
        self.client("kick", HERO, "--world", "crypt")
        await until(lambda: HERO not in host.replica.entities)
        await (await self.connect(world="crypt")).send(m.SetPlayer(HERO, FAR_AWAY))
        self.client("destroy", "crypt")
        self.assertNotIn("crypt", self.client("worlds"))


if __name__ == "__main__":
    unittest.main()
