"""This starts the real server and the libraries' drivers, and ends them with the test."""

import asyncio
import contextlib
import json
import os
import sys
import tempfile
import unittest
from asyncio.subprocess import PIPE, STDOUT, Process
from pathlib import Path
from typing import Any

from proxy import Proxy

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build"
MOBMIND = BUILD / "bin" / "mobmind"
DEADLINE_SECONDS = 120

DRIVERS: dict[str, list[str | Path]] = {
    "cpp": [BUILD / "tests/bin/conformance_driver"],
    "typescript": ["node", HERE / "typescript/driver.js"],
    "csharp": ["dotnet", BUILD / "sdk/csharp/bin/Driver/release/Driver.dll"],
    "python": [sys.executable, HERE / "python/driver.py"],
}
# scripts/sdk sets it, and says so, where there is no .NET SDK.
if os.environ.get("MOBMIND_SKIP_CSHARP"):
    del DRIVERS["csharp"]
PUPPETS: dict[str, list[str | Path]] = DRIVERS | {
    "typescript": ["node", HERE / "typescript/puppet.js"],
    "python": [sys.executable, HERE / "python/puppet.py"],
}
# scripts/godot sets both. Godot is a large download, so the add-on is tested only on request.
GODOT_PROJECT = BUILD / "sdk/godot"
GODOT: list[str | Path] = [os.environ.get("GODOT", "godot"), "--headless", "--no-header"]
if chosen := os.environ.get("MOBMIND_LIBRARIES"):
    for programs, part in ((DRIVERS, "driver"), (PUPPETS, "puppet")):
        script = f"conformance/{part}.gd"
        programs["godot"] = [*GODOT, "--path", GODOT_PROJECT, "--script", script, "--"]
        for library in programs.keys() - chosen.split(","):
            del programs[library]


async def read_line(process: Process, name: str) -> str:
    assert process.stdout is not None
    try:
        line = await asyncio.wait_for(process.stdout.readline(), DEADLINE_SECONDS)
    except TimeoutError:
        raise AssertionError(f"{name} has not answered") from None
    if not line:
        raise AssertionError(f"{name} ended with status {await process.wait()}")
    return line.decode()


async def end(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        process.kill()
    if process.stdin:
        process.stdin.close()
    await process.wait()


class Driver:
    def __init__(self, name: str, world: str, process: Process) -> None:
        self.name = name
        self.world = world
        self._process = process

    def tell(self, line: str) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(f"{line}\n".encode())

    async def answer(self) -> Any:
        return json.loads(await read_line(self._process, self.name))

    async def ask(self, line: str) -> Any:
        self.tell(line)
        return await self.answer()

    async def finish(self) -> None:
        """This ends its input, on which it closes its client and leaves nothing running."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        status = await asyncio.wait_for(self._process.wait(), DEADLINE_SECONDS)
        assert status == 0, f"{self.name} ended with status {status}"


class ServerCase(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    async def serve(self, *flags: str | Path, world: Path = HERE / "arena.toml") -> int:
        """This gives the port. No heartbeat comes, since a driver may not poll between
        two lines.
        """
        patience = (
            "--heartbeat",
            "500",
            "--heartbeat-timeout",
            "1000",
            "--handshake-timeout",
            "60",
        )
        ports = ("--port", "0", "--http-port", "0")
        log = self.enterContext(tempfile.TemporaryFile())
        process = await asyncio.create_subprocess_exec(
            MOBMIND, "serve", world, *ports, *patience, *flags, stdout=PIPE, stderr=log
        )
        self.addAsyncCleanup(end, process)
        try:
            return int((await read_line(process, "the server")).rpartition(":")[2])
        except AssertionError as error:
            log.seek(0)
            raise AssertionError(f"{error}: {log.read().decode()}") from None

    async def proxy(self, port: int) -> Proxy:
        proxy = Proxy(port)
        await proxy.start()
        self.addAsyncCleanup(proxy.stop)
        return proxy

    async def drive(
        self,
        library: str,
        role: str,
        server: str,
        world: str = "",
        token: str = "",
        ca: str = "",
        encoding: str = "plain",
    ) -> Driver:
        process = await asyncio.create_subprocess_exec(
            *DRIVERS[library],
            role,
            server,
            world,
            token,
            ca,
            stdin=PIPE,
            stdout=PIPE,
            limit=1 << 24,
            env={**os.environ, "MOBMIND_ENCODING": encoding},
        )
        self.addAsyncCleanup(end, process)
        return Driver(f"the {library} {role}", world, process)

    async def output_of(self, *command: str | Path, **variables: str) -> str:
        """This runs it in the test's own folder, where Python cannot see the checkout."""
        environment = {**os.environ, "PYTHONPATH": "", **variables}
        process = await asyncio.create_subprocess_exec(
            *command, cwd=self.folder, env=environment, stdout=PIPE, stderr=STDOUT
        )
        self.addAsyncCleanup(end, process)
        output, _ = await asyncio.wait_for(process.communicate(), 3 * DEADLINE_SECONDS)
        self.assertEqual(process.returncode, 0, output.decode())
        return output.decode()
