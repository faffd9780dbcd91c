"""A `mobmind serve --data` on a copy of the arena, from the program that $MOBMIND names."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from serving import PATIENCE, Routes, environment, free_port, until

import mobmind as m

PROGRAM = os.environ["MOBMIND"]
HERE = Path(__file__).resolve().parent

BOSS, DUMMY, HERO = 1, 2, 100
DUMMY_HEALTH = 1_000_000
NEAR_BOSS = m.Vec3(5.5, 0, 3.5)


def run(*words: object, code: int | None = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [PROGRAM, *map(str, words)],
        capture_output=True,
        env=environment(),
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert code in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
    return result


def lines_of(output: str, event: str = "") -> list[dict[str, Any]]:
    lines = [json.loads(line) for line in output.splitlines()]
    return [line for line in lines if event in ("", line["event"])]


def contents_of(folder: Path) -> dict[Path, bytes]:
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def edit(file: Path, old: str, new: str) -> None:
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


class Rig(unittest.IsolatedAsyncioTestCase, Routes):
    """Every server of one test has the same port, so that clients find the next by themselves."""

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.files = Path(shutil.copytree(HERE / "arena", self.folder / "arena"))
        self.world = self.files / "arena.toml"
        self.data = self.folder / "data"
        self.recording = self.data / "recordings" / "arena"
        self.port = free_port()
        self.log = ""
        self.server: asyncio.subprocess.Process | None = None
        self.addAsyncCleanup(self.kill)

    async def launch(self, *words: object) -> None:
        self.log = ""
        self.server = await asyncio.create_subprocess_exec(
            PROGRAM,
            *map(str, [*words, "--port", self.port, "--http-port", 0, "--threads", 2]),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(),
        )
        self.logging = asyncio.create_task(self._keep_log(self.server))

    async def _keep_log(self, server: asyncio.subprocess.Process) -> None:
        assert server.stderr
        async for line in server.stderr:
            self.log += line.decode()

    async def wait_ready(self) -> None:
        assert self.server and self.server.stdout
        async with asyncio.timeout(PATIENCE):
            await self.server.stdout.readline()
            address = re.search(
                r"http://\S+:(\d+)/", (await self.server.stdout.readline()).decode()
            )
        if not address:
            await self.logging
        assert address, self.log
        self.http_port = int(address[1])

    async def serve(self, *flags: object) -> None:
        await self.launch("serve", self.world, "--data", self.data, *flags)
        await self.wait_ready()

    async def kill(self) -> None:
        if self.server and self.server.returncode is None:
            self.server.kill()
            await self.server.wait()
            await self.logging

    async def stop(self, code: int = 0) -> None:
        assert self.server
        self.server.terminate()
        await self.logging
        self.assertEqual(await self.server.wait(), code, self.log)

    async def connect(self, **options: Any) -> m.Client:
        options = {"role": m.Role.HOST, "first_backoff": 0.02, "longest_backoff": 0.05, **options}
        # These tests compare positions exactly.
        options.setdefault("compact", False)
        return await self.enterAsyncContext(m.Client(f"127.0.0.1:{self.port}", **options))

    async def logged(self, pattern: str) -> re.Match[str]:
        try:
            return await until(lambda: re.search(pattern, self.log))
        except TimeoutError:
            self.fail(f"no {pattern!r} in:\n{self.log}")

    async def recovered_tick(self) -> int:
        return int((await self.logged(r'recovered world "arena" at tick (\d+)'))[1])

    def replay(self, *flags: object, code: int | None = 0) -> subprocess.CompletedProcess[str]:
        return run("replay", self.data, *flags, code=code)

    async def wait_recorded(self, tick: int, world: str = "arena") -> None:
        def is_recorded() -> bool:
            log = self.replay("--world", world, "--from", tick, code=None).stderr
            found = re.search(r"replayed to tick (\d+)", log)
            return found is not None and int(found[1]) >= tick

        await until(is_recorded)

    async def rejoined(self, client: m.Client, epoch: int) -> m.Welcome:
        """Waits until the client holds a world of a later epoch."""
        await until(lambda: client.is_synced and epoch_of(client) != epoch)
        self.assertGreater(epoch_of(client), epoch)
        assert client.welcome
        return client.welcome


def epoch_of(client: m.Client) -> int:
    assert client.welcome and client.welcome.world
    return client.welcome.world.epoch


async def play(client: m.Client, ticks: int, *commands: m.CommandBody) -> list[m.CommandResult]:
    """In a stepped world."""
    results = [client.send(command) for command in commands]
    await client.step(ticks)
    return list(await asyncio.gather(*results))


def wounds_of(client: m.Client) -> float:
    return DUMMY_HEALTH - client.replica.entities[DUMMY].health
