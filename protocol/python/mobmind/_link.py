"""This is one connection: frames over TCP or TLS, and its heartbeat."""

import asyncio
import ssl
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from . import _codec, errors
from . import messages as m

DEFAULT_PORT = 7777


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parts = urlsplit(f"//{text}")
            if parts.hostname and parts.netloc == text and "@" not in text and parts.port != 0:
                parts.hostname.encode("idna")
                return cls(parts.hostname, parts.port or DEFAULT_PORT)
        except ValueError:
            pass
        raise ValueError(f"{text!r} is not an address such as host, host:7777 or [::1]:7777")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def frame_of(body: m.ClientBody) -> bytes:
    return _codec.encode(m.ClientMessage(body))


class Link:
    def __init__(
        self, server: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: int
    ) -> None:
        self.server = server
        self._reader = reader
        self._writer = writer
        self._max_frame_bytes = limit
        self._timeout: float | None = None
        self._heartbeat: asyncio.TimerHandle | None = None

    @classmethod
    async def open(
        cls, address: Address, tls: ssl.SSLContext | None, name: str | None, limit: int
    ) -> Self:
        server = str(address)
        try:
            reader, writer = await asyncio.open_connection(
                address.host, address.port, ssl=tls, server_hostname=name if tls else None
            )
        except ssl.SSLError as error:
            is_untrusted = isinstance(error, ssl.SSLCertVerificationError)
            raise errors.TlsError(server, str(error), retry=not is_untrusted) from error
        except ConnectionResetError as error:
            kind = errors.TlsError if tls else errors.ConnectionLostError
            raise kind(server, "the connection ended during the handshake") from error
        except OSError as error:
            raise errors.UnreachableError(server, str(error)) from error
        return cls(server, reader, writer, limit)

    def keep_alive(self, welcome: m.Welcome) -> None:
        self._timeout = welcome.timeout_ms / 1000 or None
        if welcome.heartbeat_ms:
            self._ping_after(welcome.heartbeat_ms / 1000)

    def write(self, frame: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(frame)

    async def receive(self) -> m.ServerBody:
        """This is the next message for the session. A Close is raised."""
        while True:
            body = await self._read_message()
            if isinstance(body, m.Close):
                raise errors.closed_by(self.server, body)
            if isinstance(body, m.Ping):
                self.write(frame_of(m.Pong(body.value)))
            elif body is not None and not isinstance(body, m.Pong):
                return body

    def abort(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()
        self._writer.transport.abort()

    def _ping_after(self, seconds: float) -> None:
        def ping() -> None:
            self.write(frame_of(m.Ping()))
            self._ping_after(seconds)

        self._heartbeat = asyncio.get_running_loop().call_later(seconds, ping)

    async def _read_message(self) -> m.ServerBody | None:
        try:
            async with asyncio.timeout(self._timeout):
                frame = await self._read_frame()
            return _codec.decode(m.ServerMessage, frame).body
        except TimeoutError as error:
            raise errors.ServerTimeoutError(self.server, "the server has gone silent") from error
        except (EOFError, OSError) as error:
            raise errors.ConnectionLostError(self.server, "the connection was cut") from error
        except _codec.CodecError as error:
            raise errors.ProtocolError(self.server, str(error), retry=False) from error

    async def _read_frame(self) -> bytes:
        size = int.from_bytes(await self._reader.readexactly(_codec.PREFIX_BYTES), "little")
        if size > self._max_frame_bytes:
            raise _codec.CodecError(
                f"a frame of {size} bytes is over max_frame_bytes ({self._max_frame_bytes}); "
                "is this Mobmind's port, and do both sides agree on TLS?"
            )
        return await self._reader.readexactly(size)
