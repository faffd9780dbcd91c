"""This is a session that connects, follows redirects, and reconnects and resumes by itself."""

import asyncio
import random
import ssl
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Self

from . import errors
from . import messages as m
from ._link import Address, Link, frame_of
from .session import Session
from .signals import Signal

PROTOCOL_VERSION = 1
_MOST_REDIRECTS = 8
_GOODBYE_SECONDS = 1.0
# A connection that ends sooner than this does not reset the backoff.
_STEADY_SECONDS = 1.0


class Client(Session):
    """This is a connection to one world. Use it in `async with`, or call `connect` and `close`.

    It belongs to one event loop and is not safe to share between threads. Durations are seconds.

    Args:
        servers: `host`, `host:port` or `[::1]:port`, or several to try in turn.
        world: Empty is the token's world, or else the server's first.
        lobby: Joins no world, to list, create and destroy worlds.
        host: A lasting identity keeps a host's players across a restart of its process.
        token: A JWT, or a function (async or not) that gives one before every handshake.
        subscription: From `mobmind.subscriptions`. None is all that the token allows.
        tls: True trusts the system's certificates.
        server_name: The name that the certificate must hold, if it is not the address's.
        client_name: For the server's log.
        connect_timeout: From the start of an attempt until the server's answer.
        wait_for_server: How long `connect` goes on trying while no server answers.
        give_up_after: How long to try after losing a connection. None is for ever.
        first_backoff: The wait after every server has failed. It doubles, less up to half at
            random, as far as `longest_backoff`.
        max_frame_bytes: The largest frame to accept.
        max_pending: Commands and requests without an answer. Further ones are refused as busy.
        compact: With False, positions and angles are exact, and events take several times the
            bytes.
    """

    def __init__(
        self,
        servers: str | Sequence[str] = "127.0.0.1:7777",
        *,
        role: m.Role = m.Role.OBSERVER,
        world: str = "",
        lobby: bool = False,
        host: str = "",
        token: str | Callable[[], str | Awaitable[str]] = "",
        subscription: m.Subscription | None = None,
        tls: bool | ssl.SSLContext | None = None,
        server_name: str | None = None,
        client_name: str = "mobmind-python",
        reconnect: bool = True,
        connect_timeout: float = 5.0,
        wait_for_server: float = 0.0,
        give_up_after: float | None = None,
        first_backoff: float = 0.1,
        longest_backoff: float = 5.0,
        max_frame_bytes: int = 64 << 20,
        max_pending: int = 16_384,
        compact: bool = True,
    ) -> None:
        hello = m.Hello(
            version=PROTOCOL_VERSION,
            role=role,
            world=world,
            lobby=lobby,
            host=host,
            subscription=subscription,
            client=client_name,
            compact=compact,
        )
        # Encoding it now reports a bad argument to the caller.
        frame_of(hello)
        super().__init__(hello, max_pending)
        self.on_error: Signal[[errors.ConnectionFailedError]] = Signal()
        """This comes after every failed attempt and every lost connection."""

        addresses = [servers] if isinstance(servers, str) else servers
        self._servers = [Address.parse(address) for address in addresses]
        if not self._servers:
            raise ValueError("servers is empty")
        self._token = token
        self._tls = ssl.create_default_context() if tls is True else tls or None
        self._server_name = server_name
        self._reconnect = reconnect
        self._connect_timeout = connect_timeout
        self._wait_for_server = wait_for_server
        self._give_up_after = give_up_after
        self._first_backoff = self._backoff = first_backoff
        self._longest_backoff = longest_backoff
        self._max_frame_bytes = max_frame_bytes
        self._task: asyncio.Task[None] | None = None
        self._is_closing = False
        self._redirect: Address | None = None
        self._redirects = 0

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def connect(self) -> None:
        """This returns once the replica is whole, or raises a `ConnectionFailedError`."""
        if self._task is not None or self._has_stopped:
            raise RuntimeError("a client connects only once: make another")
        self._task = asyncio.create_task(self._run(), name="mobmind.Client")
        try:
            await self.wait_synced()
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        """This sends what is queued and says goodbye. What has no answer by then is unanswered."""
        was_closing, self._is_closing = self._is_closing, True
        try:
            if self._task and self._link:
                if not was_closing:
                    self._outbox.flush()
                    self._link.write(frame_of(m.Close(m.CloseReason.NORMAL)))
                # Closing first could reset the connection before the server has read it all.
                await asyncio.wait([self._task], timeout=_GOODBYE_SECONDS)
        finally:
            self._stop(None)
            if self._task:
                self._task.cancel()
        if self._task:
            await asyncio.wait([self._task])

    async def wait_closed(self) -> None:
        """This returns when the client is closed, or raises the error that stops it."""
        await self._wait_until(lambda: self._has_stopped and self.error is None)

    async def _run(self) -> None:
        try:
            while True:
                await self._listen(await self._find_server())
                await self._back_off()
        except Exception as error:
            self._stop(None if self._is_closing else error)

    async def _listen(self, link: Link) -> None:
        """This returns when the connection has ended and another should follow."""
        since = time.monotonic()
        try:
            while True:
                self._take(link.server, self._unpacked(link.server, await link.receive()))
        except errors.ConnectionFailedError as error:
            if self._is_closing:
                raise
            self._end(error)
            if time.monotonic() - since >= _STEADY_SECONDS:
                self._backoff, self._redirects = self._first_backoff, 0
            if not self._note_redirect(error):
                self.on_error.emit(error)
                if not (error.retry and self._reconnect):
                    raise
        finally:
            link.abort()

    async def _find_server(self) -> Link:
        since = time.monotonic()
        while True:
            for address in list(self._servers):
                try:
                    return await self._follow_redirects(address)
                except errors.ConnectionFailedError as error:
                    self.on_error.emit(error)
                    if not error.retry:
                        raise
                    failure = error
            if self._is_out_of_patience(failure, time.monotonic() - since):
                raise failure
            await self._back_off()

    def _is_out_of_patience(self, failure: errors.ConnectionFailedError, waited: float) -> bool:
        if self.welcome is not None:
            return self._give_up_after is not None and waited >= self._give_up_after
        # A server that asks for another try, as one does while it loads, is not dead.
        is_alive = isinstance(failure, errors.ClosedByServerError)
        return waited >= max(self._wait_for_server, self._connect_timeout if is_alive else 0)

    async def _back_off(self) -> None:
        if self._redirect is None:
            await asyncio.sleep(self._backoff * random.uniform(0.5, 1))
            self._backoff = min(2 * self._backoff, self._longest_backoff)

    async def _follow_redirects(self, address: Address) -> Link:
        while True:
            address, self._redirect = self._redirect or address, None
            try:
                return await self._greet(address)
            except errors.ConnectionFailedError as error:
                if not self._note_redirect(error):
                    raise

    def _note_redirect(self, error: errors.ConnectionFailedError) -> bool:
        if (
            not isinstance(error, errors.ClosedByServerError)
            or error.reason != m.CloseReason.REDIRECT
        ):
            self._redirects = 0
            return False
        self._redirects += 1
        if self._redirects > _MOST_REDIRECTS:
            message = f"more than {_MOST_REDIRECTS} redirects in a row"
            raise errors.ProtocolError(error.server, message, retry=False)
        try:
            self._redirect = Address.parse(error.redirect)
        except ValueError as bad:
            raise errors.ProtocolError(error.server, f"bad redirect: {bad}", retry=False) from bad
        return True

    async def _greet(self, address: Address) -> Link:
        link = None
        try:
            async with asyncio.timeout(self._connect_timeout):
                hello = self._next_hello(await self._fresh_token(address))
                link = await Link.open(address, self._tls, self._server_name, self._max_frame_bytes)
                link.write(frame_of(hello))
                welcome = _check_welcome(link.server, await link.receive())
            link.keep_alive(welcome)
            self._begin(link, hello, welcome)
        except TimeoutError as error:
            message = f"no answer within {self._connect_timeout:g} s"
            raise errors.ServerTimeoutError(str(address), message) from error
        finally:
            if link is not None and link is not self._link:
                link.abort()
        return link

    async def _fresh_token(self, address: Address) -> str:
        if isinstance(self._token, str):
            return self._token
        try:
            token = self._token()
            return token if isinstance(token, str) else await token
        except Exception as error:
            raise errors.ConnectionFailedError(str(address), f"no token: {error!r}") from error


def _check_welcome(server: str, body: m.ServerBody) -> m.Welcome:
    if not isinstance(body, m.Welcome):
        message = f"the first message is a {type(body).__name__}, not a Welcome"
        raise errors.ProtocolError(server, message, retry=False)
    if body.version != PROTOCOL_VERSION:
        message = f"the server speaks version {body.version}, and this library {PROTOCOL_VERSION}"
        raise errors.closed_by(server, m.Close(m.CloseReason.UNSUPPORTED_VERSION, message))
    if body.world and body.world.tick_rate == 0:
        raise errors.ProtocolError(server, "Welcome.world.tick_rate is 0", retry=False)
    return body
