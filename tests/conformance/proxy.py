"""This is a loopback proxy that loses bytes and cuts connections, as a bad network does."""

import asyncio
import contextlib
from typing import Literal

Direction = Literal["up", "down"]


class Proxy:
    address: str

    def __init__(self, server_port: int) -> None:
        self.server_port = server_port
        self._is_open = asyncio.Event()
        self._is_open.set()
        self._has_lost = asyncio.Event()
        self._losing: Direction | None = None
        self._connections: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    async def start(self) -> None:
        self._listener = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"

    async def stop(self) -> None:
        self._listener.close()
        self._is_open.set()
        await self._hang_up()

    def lose(self, direction: Direction) -> None:
        """Each connection passes a few more bytes that way, which end inside a frame."""
        self._losing = direction
        self._has_lost.clear()

    async def until_lost(self) -> None:
        await self._has_lost.wait()

    async def cut(self) -> None:
        """This lets clients back in only once the server has seen the end, so that runs
        are alike.
        """
        self._is_open.clear()
        await self._hang_up()
        self._losing = None
        self._is_open.set()

    async def _hang_up(self) -> None:
        for client in self._connections.values():
            client.transport.abort()
        await asyncio.gather(*self._connections)

    async def _relay(self, upward: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        await self._is_open.wait()
        task = asyncio.current_task()
        assert task is not None
        self._connections[task] = client
        try:
            downward, server = await asyncio.open_connection("127.0.0.1", self.server_port)
            await asyncio.gather(
                self._pump(upward, server, "up"), self._pump(downward, client, "down")
            )
            server.close()
        except ConnectionRefusedError:
            # As a test ends, its server may go before its clients.
            return
        finally:
            client.close()
            del self._connections[task]

    async def _pump(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, direction: Direction
    ) -> None:
        stub = 7
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 16):
                if self._losing == direction:
                    data, stub = data[:stub], 0
                    self._has_lost.set()
                if not sink.is_closing():
                    sink.write(data)
        with contextlib.suppress(OSError):
            sink.write_eof()
