"""A server on a copy of hunt.toml, with a host in the lobby."""

import os
import shutil
import subprocess
from collections.abc import Awaitable
from typing import Any

from hunting import HUNT
from rig import Rig
from serving import PATIENCE, environment

import mobmind as m

SECRET = "a secret for a test " * 3


def at(x: float, z: float) -> m.Vec3:
    return m.Vec3(x, 0, z)


class BackendRig(Rig):
    async def asyncSetUp(self) -> None:
        await super().asyncSetUp()
        self.world = shutil.copy(HUNT, self.files / "hunt.toml")

    async def start(self, *flags: object, **options: Any) -> m.Client:
        """It returns a host of the world, which is stepped."""
        await self.serve("--stepped", "--no-watch", "--sync-interval", 0.01, *flags)
        self.lobby = await self.connect(lobby=True, **options)
        return await self.connect(host="zone", **options)

    async def follow(self, player: int, **options: Any) -> m.Client:
        following = m.subscriptions.follow(player, 50)
        return await self.connect(role=m.Role.OBSERVER, subscription=following, **options)

    async def refused(self, refusal: m.Refusal, text: str, answer: Awaitable[object]) -> None:
        with self.assertRaisesRegex(m.RefusedError, text) as caught:
            await answer
        self.assertEqual(caught.exception.refusal, refusal)

    def client(self, *words: object, code: int = 0) -> str:
        """It runs mobmind-client, and returns all that this prints."""
        result = subprocess.run(
            [os.environ["MOBMIND_CLIENT"], *map(str, words), f"--server=127.0.0.1:{self.port}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment(),
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stdout)
        return result.stdout
