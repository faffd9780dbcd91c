"""Records the example worlds with a released program, for samples_test.py and tests/cluster.

Copy that release's worlds/ to the folder that tests/support/released.py names, and run:

    MOBMIND=PROGRAM PYTHONPATH=build/tests/python:tests/support:tests/cluster \\
        python3 tests/store/record_release.py
"""

import json
import shutil
import unittest
from contextlib import ExitStack

from processes import Broker
from released import HOST, NAMES, SAMPLE, WORLDS, held_by
from rig import Rig, play

import mobmind as m


class RecordRelease(Rig):
    async def record(self, *flags: object) -> None:
        await self.launch("serve", *WORLDS, "--stepped", *flags)
        await self.wait_ready()
        for name in NAMES:
            host = await self.connect(world=name, host=HOST)
            await host.step(170)
            mob = min(host.replica.mobs(), key=lambda entity: entity.id)
            at = mob.position_at(host.tick)
            commands = [m.SetPlayer(900, at), m.Damage(mob.id, 900, 3), m.SetThing(9, "loot", at)]
            await play(host, 5, *commands)
            await host.close()
            held = held_by(await self.connect(world=name, host=HOST))
            (SAMPLE / f"{name}.json").write_text(json.dumps(held) + "\n")
        await self.stop()

    async def test_record_in_a_folder(self) -> None:
        await self.record("--data", SAMPLE / "data")

    async def test_record_in_a_broker(self) -> None:
        with ExitStack() as stack:
            broker = Broker(stack, self.folder, 1)
            await broker.ready()
            await self.record("--nats", broker.url, "--node", "old")
            for server in broker.servers.values():
                await server.stop()
        shutil.copytree(self.folder / "streams-0", SAMPLE / "streams")


if __name__ == "__main__":
    unittest.main()
