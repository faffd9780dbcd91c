"""This is the half of a client that outlives its connections: the replica, commands and queries."""

import asyncio
import time
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import NoneType
from typing import TypeVar

from . import messages as m
from ._codec import CodecError
from ._link import Link, frame_of
from ._outbox import Outbox
from ._unpacker import Unpacker
from .errors import ProtocolError, UnansweredError
from .events import EventStream, WorldEvent
from .replica import Replica
from .signals import Signal
from .space import Vec3

# This is how far the drawing clock runs on when no batch follows.
_MOST_TICKS_AHEAD = 4

_Answer = TypeVar("_Answer")


class Session:
    """This is the base of `Client`.

    Commands and queries are queued by the call itself, in order, and return a future that need not
    be awaited at once. It fails with `RefusedError` or `UnansweredError`.
    """

    def __init__(self, hello: m.Hello, max_pending: int) -> None:
        self.replica = Replica()
        self.welcome: m.Welcome | None = None
        """This comes from the latest handshake."""
        self.tick = 0
        """This is the tick of the latest batch or snapshot."""
        self.is_paused = False
        self.error: BaseException | None = None
        """This is what stopped the client, unless it was closed."""

        self.on_connected: Signal[[m.Welcome]] = Signal()
        """This comes after every handshake. A host that is not `host_known` adds its players
        (again).
        """
        self.on_synced: Signal[[]] = Signal()
        """A snapshot has ended."""
        self.on_resync: Signal[[m.ResyncCause]] = Signal()
        """The client fell behind and has missed events. The replica is about to be reset."""
        self.on_tick: Signal[[m.Batch]] = Signal()
        """This comes after a tick's events."""

        self._hello = hello
        self._outbox = Outbox(max_pending)
        self._unpacker = Unpacker()
        self._link: Link | None = None
        # This is None while a snapshot is incomplete, which cannot be resumed.
        self._stream: int | None = None
        self._synced_id: int | None = None
        self._tick_time = time.monotonic()
        self._has_stopped = False
        self._progress = asyncio.Event()
        self._streams: weakref.WeakSet[EventStream] = weakref.WeakSet()
        self.replica.on_event(self._feed_streams)

    @property
    def is_connected(self) -> bool:
        return self._link is not None

    @property
    def is_synced(self) -> bool:
        """This is true when it is connected, and the replica holds the whole of the latest
        subscription.
        """
        is_whole = self._hello.lobby or self._synced_id == self._subscription_id
        return self.is_connected and is_whole

    @property
    def pending(self) -> int:
        """This counts how many commands and requests await an answer."""
        return len(self._outbox)

    def now(self) -> float:
        """This is the tick to draw at, with a fraction."""
        world = self.welcome.world if self.welcome else None
        if world is None or world.stepped or self.is_paused:
            return self.tick
        ahead = (time.monotonic() - self._tick_time) * world.tick_rate
        return self.tick + min(ahead, _MOST_TICKS_AHEAD)

    def events(self, limit: int = 262_144) -> EventStream:
        """This gives every event from now on. Past `limit` unread ones, the stream ends with an
        error.
        """
        stream = EventStream(limit)
        self._streams.add(stream)
        if self._has_stopped:
            stream.end(self.error)
        return stream

    def subscribe(self, subscription: m.Subscription) -> None:
        """This replaces the subscription, now and for later connections."""
        numbered = replace(subscription, id=self._subscription_id + 1)
        frame = frame_of(numbered)
        self._hello = replace(self._hello, subscription=numbered)
        if self._link:
            self._link.write(frame)

    async def wait_synced(self) -> None:
        await self._wait_until(lambda: self.is_synced)

    async def wait_for_tick(self, tick: int) -> None:
        await self._wait_until(lambda: self.is_synced and self.tick >= tick)

    def send(self, command: m.CommandBody) -> asyncio.Future[m.CommandResult]:
        """This is for hosts. After a cut the command is sent again, and still applied at
        most once.
        """
        if self._hello.role != m.Role.HOST or self._hello.lobby:
            raise RuntimeError("only a client with role=Role.HOST, in a world, can send commands")
        return self._outbox.send(command)

    def sight(self, mob: int) -> asyncio.Future[m.SightAnswer]:
        return self._outbox.ask(m.SightQuery(mob), m.SightAnswer)

    def nearby_enemies(self, player: int) -> asyncio.Future[m.NearbyEnemiesAnswer]:
        return self._outbox.ask(m.NearbyEnemiesQuery(player), m.NearbyEnemiesAnswer)

    def path(self, start: Vec3, goal: Vec3, radius: float = 0) -> asyncio.Future[m.PathAnswer]:
        return self._outbox.ask(m.PathQuery(start, goal, radius), m.PathAnswer)

    def line_of_sight(self, start: Vec3, goal: Vec3) -> asyncio.Future[m.LineOfSightAnswer]:
        """This tests this exact segment, so add the height of the eyes."""
        return self._outbox.ask(m.LineOfSightQuery(start, goal), m.LineOfSightAnswer)

    def why(self, mob: int, candidate: int = 0) -> asyncio.Future[m.WhyAnswer]:
        return self._outbox.ask(m.WhyQuery(mob, candidate), m.WhyAnswer)

    def random_points(
        self, count: int, seed: int = 0, around: Vec3 | None = None, radius: float = 10
    ) -> asyncio.Future[m.RandomPointsAnswer]:
        query = m.RandomPointsQuery(count, seed, around, radius)
        return self._outbox.ask(query, m.RandomPointsAnswer)

    def area(self, query: m.AreaQuery, world: str = "") -> asyncio.Future[m.AreaAnswer]:
        """This is who is in a circle, a cone or a line, now or up to a second ago."""
        return self._outbox.ask(query, m.AreaAnswer, world)

    def ask(
        self, request: m.RequestBody, answer: type[_Answer], world: str = ""
    ) -> asyncio.Future[_Answer]:
        """This sends any request, to the connection's own world or to a named one. `answer` is the
        class of the reply's body, or `NoneType`.
        """
        return self._outbox.ask(request, answer, world)

    def run_commands(
        self, world: str, host: str, commands: Iterable[m.CommandBody], sequence: int = 0
    ) -> asyncio.Future[m.RunResults]:
        """This commands a world that this client has not joined, as the identity `host`. A command
        that is refused says so in its result.
        """
        request = m.RunCommands(host, [m.WorldCommand(body) for body in commands], sequence)
        return self._outbox.ask(request, m.RunResults, world)

    def read_outcomes(
        self, *, wait: float = 5, most: int = 256, world: str = ""
    ) -> asyncio.Future[m.OutcomeList]:
        """These are outcomes of every world that the token allows, or of one."""
        return self._outbox.ask(m.ReadOutcomes(wait, most), m.OutcomeList, world)

    def acknowledge_outcomes(self, ids: Iterable[str]) -> asyncio.Future[None]:
        """Store them first. One may still come again after a crash, under the same id."""
        return self._outbox.ask(m.AcknowledgeOutcomes(tuple(ids)), NoneType)

    def reload(self) -> asyncio.Future[m.ReloadReport]:
        return self._outbox.ask(m.Reload(), m.ReloadReport)

    def list_worlds(self) -> asyncio.Future[m.WorldList]:
        return self._outbox.ask(m.ListWorlds(), m.WorldList)

    def create_world(
        self,
        name: str,
        template: str,
        *,
        seed: int = 0,
        stepped: bool = False,
        expire_after: float = 0,
        multiply: m.Multipliers | None = None,
    ) -> asyncio.Future[m.WorldInfo]:
        request = m.CreateWorld(name, template, seed, stepped, expire_after, multiply)
        return self._outbox.ask(request, m.WorldInfo)

    def destroy_world(self, name: str) -> asyncio.Future[None]:
        return self._outbox.ask(m.DestroyWorld(name), NoneType)

    def move_mob(
        self, mob: int, world: str, at: Vec3, *, yaw: float | None = None, new_id: int = 0
    ) -> asyncio.Future[m.MovedMob]:
        """This takes a mob, with its state, into another world. The move outlasts a cut
        connection.
        """
        return self._outbox.ask(m.MoveMob(mob, world, at, yaw, new_id), m.MovedMob)

    def step(self, ticks: int = 1) -> asyncio.Future[None]:
        """This runs a stepped or paused world. The commands sent before go into the first tick."""
        return self._outbox.ask(m.Step(ticks), NoneType)

    def step_to(self, tick: int) -> asyncio.Future[None]:
        """This is like `step`, but safe to repeat after an `UnansweredError`."""
        if tick < 1:
            raise ValueError("the first tick to step to is 1")
        return self._outbox.ask(m.Step(to_tick=tick), NoneType)

    def set_paused(self, paused: bool) -> asyncio.Future[None]:
        return self._outbox.ask(m.SetPaused(paused), NoneType)

    @property
    def _subscription_id(self) -> int:
        return self._hello.subscription.id if self._hello.subscription else 0

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._has_stopped:
                raise self.error or UnansweredError("the client has been closed")
            self._progress.clear()
            await self._progress.wait()

    def _feed_streams(self, event: WorldEvent) -> None:
        if self._streams:
            for stream in self._streams:
                stream.put(event)

    def _next_hello(self, token: str) -> m.Hello:
        world = self.welcome.world if self.welcome else None
        if world is None or self._stream is None:
            return replace(self._hello, token=token)
        resume = m.Resume(world.epoch, self.tick, self._stream)
        return replace(self._hello, token=token, resume=resume)

    def _begin(self, link: Link, hello: m.Hello, welcome: m.Welcome) -> None:
        joined = self.welcome.world if self.welcome else None
        if joined and welcome.world and welcome.world.epoch < joined.epoch:
            raise ProtocolError(link.server, "it runs an older epoch of the world")
        self._link, self.welcome = link, welcome
        self._hello = replace(self._hello, host=welcome.host)
        if welcome.world:
            self._hello = replace(self._hello, world=welcome.world.name)
            self.replica.tick_rate = welcome.world.tick_rate
            self.is_paused = welcome.world.paused
        if not welcome.resumed:
            self._stream = self._synced_id = None
        # The Hello may have been too early for it, or a resumed stream may see no difference.
        subscription = self._hello.subscription
        is_owed = welcome.resumed and self._synced_id != self._subscription_id
        if subscription and (is_owed or subscription is not hello.subscription):
            link.write(frame_of(subscription))
        self._outbox.connect(welcome, link.write)
        self.on_connected.emit(welcome)
        self._outbox.flush()
        self._progress.set()

    def _unpacked(self, server: str, body: m.ServerBody) -> m.ServerBody:
        try:
            return self._unpacker.unpack(body) if isinstance(body, m.Batch | m.Snapshot) else body
        except CodecError as error:
            raise ProtocolError(server, str(error), retry=False) from error

    def _take(self, server: str, body: m.ServerBody) -> None:
        match body:
            case m.Batch():
                self._take_batch(server, body)
            case m.Snapshot():
                self._take_snapshot(body)
            case m.Results():
                self._outbox.take_results(body)
            case m.Reply():
                self._outbox.take_reply(body)
            case m.WorldStatus():
                self.is_paused = body.paused
                self._tick_time = time.monotonic()
        self._progress.set()

    def _take_batch(self, server: str, batch: m.Batch) -> None:
        if batch.tick != self.tick + 1:
            self._stream = None
            raise ProtocolError(server, f"the batch of tick {batch.tick} followed {self.tick}")
        self._apply(batch)
        self.on_tick.emit(batch)

    def _take_snapshot(self, piece: m.Snapshot) -> None:
        self._stream = self._synced_id = None
        if piece.resync:
            self.on_resync.emit(piece.resync)
        if piece.reset:
            self.replica.reset()
        self._apply(piece)
        if piece.last:
            self._stream, self._synced_id = piece.stream, piece.subscription
            self.on_synced.emit()

    def _apply(self, message: m.Batch | m.Snapshot) -> None:
        if message.tick != self.tick:
            self.tick, self._tick_time = message.tick, time.monotonic()
        for event in message.events:
            self.replica.apply(message.tick, event)

    def _end(self, cause: BaseException | None) -> None:
        self._link = None
        self._outbox.disconnect(cause)

    def _stop(self, error: BaseException | None) -> None:
        if self._has_stopped:
            return
        self._link, self._has_stopped, self.error = None, True, error
        self._outbox.stop(error)
        for stream in self._streams:
            stream.end(error)
        self._progress.set()
