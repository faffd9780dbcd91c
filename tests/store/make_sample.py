"""Records the sample that $SAMPLE names, for samples_test.py. Run it once for each new format.

    MOBMIND=build/bin/mobmind PYTHONPATH=build/tests/python:tests/support SAMPLE=format-2 \\
        python3 tests/store/make_sample.py
"""

import os
import shutil
import unittest

from rig import BOSS, DUMMY, HERE, HERO, NEAR_BOSS, Rig, play

import mobmind as m


class MakeSample(Rig):
    async def test_record_a_fight_that_ends_in_a_crash(self) -> None:
        await self.serve("--stepped")
        host = await self.connect(host="zone")
        await play(host, 30, m.SetPlayer(HERO, NEAR_BOSS), m.Damage(BOSS, HERO, 400))
        await host.close()
        await self.stop()

        # The fight so far is now in a checkpoint, and what follows is only in its journal.
        await self.serve("--stepped")
        host = await self.connect(host="zone")
        await play(host, 10, m.Damage(DUMMY, amount=7), m.Spawn(7, "rat", m.Vec3(20.5, 0, 6.5)))
        await self.wait_recorded(40)
        await self.kill()
        sample = HERE / "samples" / os.environ["SAMPLE"]
        shutil.copytree(self.data, sample / "data")
        shutil.copytree(self.files, sample / "arena")


if __name__ == "__main__":
    unittest.main()
