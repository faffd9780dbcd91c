"""A server on loopback that says only what a test tells it to."""

import asyncio
import ssl
import unittest
from dataclasses import replace
from typing import Any

import mobmind
from mobmind import _codec
from mobmind import messages as m

DEADLINE = 60
BIG = 2**53 + 1
WORLD = m.WorldInfo(name="crypt", epoch=7, tick_rate=20)
WELCOME = m.Welcome(version=1, world=WORLD, max_frame_bytes=1 << 20, host="h1")


def frame_of(body: m.ServerBody | None) -> bytes:
    return _codec.encode(m.ServerMessage(body))


def of_mob(body: m.EventBody, mob: int = BIG) -> m.Event:
    return m.Event(mob, m.Subject.MOB, body)


class Peer:
    hello: m.Hello

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    def send(self, *bodies: m.ServerBody | None) -> None:
        self.writer.write(b"".join(map(frame_of, bodies)))

    def welcome(self, **changes: Any) -> None:
        """Unless it resumes, one mob follows at tick 10."""
        self.send(replace(WELCOME, **changes))
        if not changes.get("resumed"):
            number = self.hello.subscription.id if self.hello.subscription else 0
            self.send(m.Snapshot(10, True, True, number, 99, [of_mob(m.Entered(health=100))]))

    async def read(self) -> Any:
        async with asyncio.timeout(DEADLINE):
            size = int.from_bytes(await self.reader.readexactly(4), "little")
            return _codec.decode(m.ClientMessage, await self.reader.readexactly(size)).body

    def cut(self) -> None:
        self.writer.close()


class FakeServer:
    address: str

    def __init__(self, case: unittest.IsolatedAsyncioTestCase) -> None:
        self._case = case
        self._peers: asyncio.Queue[Peer] = asyncio.Queue()

    async def start(self, tls: ssl.SSLContext | None = None) -> "FakeServer":
        self.listener = await asyncio.start_server(self._arrive, "127.0.0.1", 0, ssl=tls)
        self.address = f"127.0.0.1:{self.listener.sockets[0].getsockname()[1]}"
        self._case.addCleanup(self.listener.close)
        return self

    async def accept(self) -> Peer:
        peer = await asyncio.wait_for(self._peers.get(), DEADLINE)
        peer.hello = await peer.read()
        return peer

    def _arrive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._case.addCleanup(writer.transport.abort)
        self._peers.put_nowait(Peer(reader, writer))


class ClientCase(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_debug(False)
        self.addCleanup(loop.call_later(2 * DEADLINE, loop.stop).cancel)
        self.server = await FakeServer(self).start()

    def start(
        self, servers: Any = None, **options: Any
    ) -> tuple[mobmind.Client, asyncio.Task[None]]:
        options = {"first_backoff": 0.001, "connect_timeout": DEADLINE, **options}
        client = mobmind.Client(servers or self.server.address, **options)
        self.addAsyncCleanup(client.close)
        return client, asyncio.create_task(client.connect())

    async def connect(self, welcome: Any = None, **options: Any) -> tuple[mobmind.Client, Peer]:
        client, connecting = self.start(**options)
        peer = await self.server.accept()
        self.addCleanup(peer.cut)
        peer.welcome(**(welcome or {}))
        await connecting
        return client, peer
