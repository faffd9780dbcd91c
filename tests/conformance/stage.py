"""This is a server on loopback that says only what a transcript tells it to, and a library's
puppet.

README.md describes the lines that a puppet reads and prints.
"""

import asyncio
import json
import ssl
import unittest
from asyncio.subprocess import PIPE, Process
from dataclasses import replace
from typing import Any

from harness import DEADLINE_SECONDS, PUPPETS, end, read_line
from mobmind import _codec
from mobmind import messages as m
from packing import Packer

BIG = 2**53 + 1
WORLD = m.WorldInfo(name="crypt", epoch=7, tick_rate=10)
WELCOME = m.Welcome(version=1, world=WORLD, max_frame_bytes=1 << 20, host="h1")
# The ghoul stands at the origin, faces +Z and turns 90 degrees a second, which is 10 ticks.
GHOUL = m.Entered(archetype="ghoul", health=100, turn_rate=90)


def frame_of(body: m.ServerBody | None) -> bytes:
    return _codec.encode(m.ServerMessage(body))


def of_mob(body: m.EventBody, mob: int = BIG) -> m.Event:
    return m.Event(mob, m.Subject.MOB, body)


def batch(tick: int, *events: m.Event | m.EventBody) -> m.Batch:
    """A bare body is an event of the ghoul."""
    return m.Batch(tick, [each if isinstance(each, m.Event) else of_mob(each) for each in events])


class Peer:
    """This is the server's end of one connection."""

    hello: m.Hello

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.largest_frame = 0
        self.packer: Packer | None = None

    def send(self, *parts: m.ServerBody | bytes) -> None:
        self._writer.write(b"".join(map(self._frame_of, parts)))

    def _frame_of(self, part: m.ServerBody | bytes) -> bytes:
        if isinstance(part, bytes):
            return part
        return frame_of(self.packer.pack(part) if self.packer else part)

    def welcome(self, *after: m.ServerBody, **changes: Any) -> None:
        """Unless it resumes, the ghoul follows in a snapshot of tick 10."""
        number = self.hello.subscription.id if self.hello.subscription else 0
        snapshot = [m.Snapshot(10, True, True, number, 99, [of_mob(GHOUL)])]
        self.send(
            replace(WELCOME, **changes), *([] if changes.get("resumed") else snapshot), *after
        )

    async def read(self, root: type[Any] = m.ClientMessage) -> Any:
        async with asyncio.timeout(DEADLINE_SECONDS):
            size = int.from_bytes(await self._reader.readexactly(4), "little")
            self.largest_frame = max(self.largest_frame, size)
            return _codec.decode(root, await self._reader.readexactly(size)).body

    async def commands(self, count: int) -> list[tuple[int, int]]:
        """This gives the number and the id of the next commands, however they are framed."""
        received: list[tuple[int, int]] = []
        while len(received) < count:
            received += [(each.sequence, each.body.id) for each in (await self.read()).commands]
        return received

    def cut(self) -> None:
        self._writer.close()


class Server:
    address: str

    def __init__(self, case: unittest.IsolatedAsyncioTestCase) -> None:
        self._case = case
        self._peers: asyncio.Queue[Peer] = asyncio.Queue()

    async def start(self, tls: ssl.SSLContext | None = None) -> "Server":
        self.listener = await asyncio.start_server(self._arrive, "127.0.0.1", 0, ssl=tls)
        self.address = f"127.0.0.1:{self.listener.sockets[0].getsockname()[1]}"
        self._case.addCleanup(self.listener.close)
        return self

    async def accept(self) -> Peer:
        peer = await asyncio.wait_for(self._peers.get(), DEADLINE_SECONDS)
        peer.hello = await peer.read()
        return peer

    def _arrive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # This also keeps the writer, which Python 3.13 closes once a test lets go of its peer.
        self._case.addCleanup(lambda: writer.transport.abort())
        self._peers.put_nowait(Peer(reader, writer))


class Puppet:
    def __init__(self, process: Process) -> None:
        self._process = process
        # Libraries settle results at different moments, so each channel has its own order.
        self._channels: dict[str, list[str]] = {}

    def do(self, *lines: str) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())

    async def next(self, channel: str) -> str:
        while not self._channels.get(channel):
            name, _, text = (await read_line(self._process, "the puppet")).strip().partition(" ")
            self._channels.setdefault(name, []).append(text)
        return self._channels[channel].pop(0)

    async def calls(self, *expected: str) -> None:
        """This checks that exactly these callbacks come next."""
        for number, wanted in enumerate(expected):
            called = await self.next("call")
            assert called == wanted, f"after {expected[:number]} came {called!r}, not {wanted!r}"

    async def until(self, wanted: str) -> None:
        while (called := await self.next("call")) != wanted:
            assert not called.startswith("stopped"), f"{called!r} came before {wanted!r}"

    async def state(self) -> Any:
        self.do("state")
        return json.loads(await self.next("state"))

    async def finish(self) -> int:
        """This ends its input, on which it disposes of its client."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        return await asyncio.wait_for(self._process.wait(), DEADLINE_SECONDS)


class Transcript(unittest.IsolatedAsyncioTestCase):
    library = ""
    compact = False

    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.server = await Server(self).start()

    def only_for(self, *libraries: str) -> None:
        if self.library not in libraries:
            self.skipTest(f"only {', '.join(libraries)} can do this")

    async def start(self, **options: Any) -> Puppet:
        defaults = {"servers": [self.server.address], "role": "host", "ca": "", "name": ""}
        limits = {"timeout_ms": 600_000, "give_up_ms": 600_000, "max_pending": 1000}
        settings = json.dumps(defaults | limits | {"reconnect": True} | options)
        command = PUPPETS[self.library]
        process = await asyncio.create_subprocess_exec(*command, settings, stdin=PIPE, stdout=PIPE)
        self.addAsyncCleanup(end, process)
        return Puppet(process)

    async def connect(self, welcome: Any = None, **options: Any) -> tuple[Puppet, Peer]:
        puppet = await self.start(**options)
        peer = await self.server.accept()
        peer.packer = Packer() if self.compact else None
        peer.welcome(compact=self.compact, **(welcome or {}))
        await puppet.calls("connected 7", f"added {BIG}", "synced")
        return puppet, peer


def for_each_library(scope: dict[str, Any], *suites: type[Transcript]) -> None:
    """This puts a copy of each suite for each library into a module, in place of the
    suite itself.
    """
    for suite in suites:
        for library in PUPPETS:
            name = f"{suite.__name__}_{library}"
            scope[name] = type(name, (suite,), {"library": library, "__module__": suite.__module__})
        del scope[suite.__name__]
