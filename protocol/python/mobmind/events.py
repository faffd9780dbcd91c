"""These are events as a game receives them."""

import asyncio
from collections import deque
from dataclasses import dataclass
from typing import Self

from .entity import Entity
from .errors import FellBehindError
from .messages import EventBody


@dataclass(frozen=True, slots=True)
class WorldEvent:
    tick: int
    entity: Entity | None
    """This is whom it belongs to, or None for a door, lamp, thing or noise. It is the replica's own
    object, so it shows the latest tick, which may be later than this event.
    """
    body: EventBody


class EventStream:
    """These are the events since `Client.events` was called, for `async for`.

    It ends when the client is closed, and raises the error that stops the client.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._queue: deque[WorldEvent] = deque()
        self._changed = asyncio.Event()
        self._has_ended = False
        self._error: BaseException | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> WorldEvent:
        while not self._queue:
            if self._has_ended:
                raise self._error or StopAsyncIteration
            self._changed.clear()
            await self._changed.wait()
        return self._queue.popleft()

    def put(self, event: WorldEvent) -> None:
        if len(self._queue) >= self._limit:
            self.end(FellBehindError(f"{self._limit} events were waiting to be read"))
        if not self._has_ended:
            self._queue.append(event)
            self._changed.set()

    def end(self, error: BaseException | None = None) -> None:
        if not self._has_ended:
            self._has_ended, self._error = True, error
            self._changed.set()
