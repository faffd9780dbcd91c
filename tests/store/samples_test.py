"""What earlier formats and releases recorded must open in this build, and their worlds must run."""

import shutil
import unittest

from released import HOST, LOSS, NAMES, SAMPLE, WORLDS, check_whole
from rig import BOSS, HERE, HERO, Rig, lines_of, play, run, wounds_of


class SamplesTest(Rig):
    async def check_sample(self, name: str) -> None:
        shutil.copytree(HERE / "samples" / name, self.folder, dirs_exist_ok=True)
        # Under another build the hashes differ, but every command is still applied.
        replayed = self.replay("--level", self.files / "arena.map", code=None)
        self.assertIn("replayed to tick 40", replayed.stderr)
        blows = {(line["target"], line["amount"]) for line in lines_of(replayed.stdout, "damaged")}
        self.assertLessEqual({(1, 400), (1, 100), (2, 7)}, blows)

        await self.serve("--stepped")
        self.assertEqual(await self.recovered_tick(), 40)
        host = await self.connect(host="zone")
        assert host.welcome
        self.assertEqual((host.welcome.host_known, host.welcome.last_sequence), (True, 4))
        await play(host, 1)
        boss = host.replica.entities[BOSS]
        self.assertEqual((boss.health, boss.target, wounds_of(host)), (4500, HERO, 7))
        self.assertEqual(host.replica.entities[7].archetype, "rat")
        self.assertEqual(len(list(host.replica.mobs())), 9)

    async def test_format_1(self) -> None:
        await self.check_sample("format-1")

    async def test_the_released_example_worlds_are_recovered_whole(self) -> None:
        shutil.copytree(SAMPLE / "data", self.data)
        await self.launch("serve", *WORLDS, "--stepped", "--data", self.data)
        await self.wait_ready()
        for name in NAMES:
            await check_whole(self, await self.connect(world=name, host=HOST), name)
        await self.stop()
        self.assertNotRegex(self.log, LOSS)

    async def test_the_released_example_worlds_run_from_their_start(self) -> None:
        for world in WORLDS:
            kinds = {line["event"] for line in lines_of(run("simulate", world).stdout)}
            self.assertLessEqual({"spawned", "target_found", "move_target", "attack"}, kinds, world)
            self.assertNotIn("refused", kinds, world)


if __name__ == "__main__":
    unittest.main()
