"""These are commands and requests, from the call until the answer. A command is applied at most
once.
"""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from . import _codec
from . import messages as m
from ._link import frame_of
from .errors import MobmindError, RefusedError, UnansweredError

_COMMANDS_PER_FRAME = 1024
_MOST_UNDURABLE = 65_536


@dataclass(slots=True)
class _Command:
    body: m.CommandBody
    future: asyncio.Future[m.CommandResult]
    sequence: int = 0


@dataclass(slots=True)
class _Request:
    body: m.RequestBody
    future: asyncio.Future[Any]
    # This is the class of the reply's body: NoneType where it has none.
    answer: type
    world: str


def _fail(pending: Iterable[_Command | _Request], error: MobmindError) -> None:
    for item in pending:
        if not item.future.done():
            item.future.set_exception(error)


def _unanswered(message: str, cause: BaseException | None) -> UnansweredError:
    error = UnansweredError(f"{message}: {cause}" if cause else message)
    error.__cause__ = cause
    return error


class Outbox:
    def __init__(self, max_pending: int) -> None:
        self._max_pending = max_pending
        self._waiting: deque[_Command | _Request] = deque()
        self._commands: dict[int, _Command] = {}
        # These were applied by a server with a journal, but are not yet safe from a crash.
        self._undurable: deque[_Command] = deque(maxlen=_MOST_UNDURABLE)
        self._requests: dict[int, _Request] = {}
        self._request_ids = itertools.count(1)
        self._last_sequence = 0
        self._welcome = m.Welcome()
        self._write: Callable[[bytes], None] | None = None
        self._is_flush_due = False
        self._stop: UnansweredError | None = None

    def __len__(self) -> int:
        return len(self._waiting) + len(self._commands) + len(self._requests)

    def send(self, body: m.CommandBody) -> asyncio.Future[m.CommandResult]:
        command = _Command(body, asyncio.get_running_loop().create_future())
        self._add(command)
        return command.future

    def ask(self, body: m.RequestBody, answer: type, world: str = "") -> asyncio.Future[Any]:
        request = _Request(body, asyncio.get_running_loop().create_future(), answer, world)
        self._add(request)
        return request.future

    def connect(self, welcome: m.Welcome, write: Callable[[bytes], None]) -> None:
        """This sends again what the last connection left without a result."""
        is_new_epoch = _epoch_of(welcome) != _epoch_of(self._welcome)
        self._welcome, self._write = welcome, write
        self._last_sequence = max(self._last_sequence, welcome.last_sequence)
        again, self._commands = self._commands, {}
        if is_new_epoch or not welcome.host_known:
            self._forget_up_to(welcome.last_sequence)
            again |= {item.sequence: item for item in self._undurable}
            self._undurable.clear()
        if not welcome.host_known:
            _fail(again.values(), UnansweredError("the world no longer knows this host"))
            return
        self._write_commands([again[sequence] for sequence in sorted(again)])

    def disconnect(self, cause: BaseException | None) -> None:
        self._write = None
        _fail(self._requests.values(), _unanswered("the connection ended before the reply", cause))
        self._requests.clear()

    def stop(self, cause: BaseException | None) -> None:
        """No connection will follow."""
        self.disconnect(cause)
        self._stop = _unanswered("the client has stopped", cause)
        _fail([*self._commands.values(), *self._waiting], self._stop)
        self._commands.clear()
        self._waiting.clear()

    def flush(self) -> None:
        self._is_flush_due = False
        if self._write is None:
            return
        commands: list[_Command] = []
        while self._waiting:
            item = self._waiting.popleft()
            if item.future.cancelled():
                continue
            if isinstance(item, _Command):
                self._last_sequence = item.sequence = self._last_sequence + 1
                commands.append(item)
            else:
                self._write_commands(commands)
                commands = []
                self._write_request(item)
        self._write_commands(commands)

    def take_results(self, results: m.Results) -> None:
        for result in results.results:
            command = self._commands.pop(result.sequence, None)
            if command is None:
                continue
            if result.refusal == m.Refusal.FORGOTTEN:
                _fail([command], UnansweredError(result.message))
            elif result.refusal != m.Refusal.NONE:
                _fail([command], RefusedError(result.refusal, result.message))
            else:
                if self._welcome.journalled:
                    self._undurable.append(command)
                if not command.future.done():
                    command.future.set_result(result)
        self._forget_up_to(results.durable)

    def take_reply(self, reply: m.Reply) -> None:
        request = self._requests.pop(reply.id, None)
        if request is None or request.future.done():
            return
        if reply.refusal != m.Refusal.NONE:
            _fail([request], RefusedError(reply.refusal, reply.message))
        elif request.answer is type(None):
            request.future.set_result(None)
        elif isinstance(reply.body, request.answer):
            request.future.set_result(reply.body)
        else:
            _fail([request], UnansweredError("the reply is of the wrong kind"))

    def _forget_up_to(self, sequence: int) -> None:
        while self._undurable and self._undurable[0].sequence <= sequence:
            self._undurable.popleft()

    def _add(self, item: _Command | _Request) -> None:
        if self._stop is not None:
            _fail([item], self._stop)
        elif len(self) >= self._max_pending:
            message = f"max_pending ({self._max_pending}) commands and requests await an answer"
            _fail([item], RefusedError(m.Refusal.BUSY, message))
        else:
            self._waiting.append(item)
            # What one turn of the event loop sends shares a frame.
            if not self._is_flush_due:
                self._is_flush_due = True
                asyncio.get_running_loop().call_soon(self.flush)

    def _write_commands(self, commands: list[_Command]) -> None:
        for start in range(0, len(commands), _COMMANDS_PER_FRAME):
            self._write_or_split(commands[start : start + _COMMANDS_PER_FRAME])

    def _write_or_split(self, commands: list[_Command]) -> None:
        """This halves what cannot be sent, until the command at fault is refused alone."""
        try:
            self._write_body(m.Commands([m.Command(item.sequence, item.body) for item in commands]))
        except RefusedError as error:
            if len(commands) == 1:
                _fail(commands, error)
            else:
                self._write_or_split(commands[: len(commands) // 2])
                self._write_or_split(commands[len(commands) // 2 :])
        else:
            self._commands.update((item.sequence, item) for item in commands)

    def _write_request(self, request: _Request) -> None:
        request_id = next(self._request_ids)
        try:
            self._write_body(m.Request(request_id, request.body, request.world))
        except RefusedError as error:
            _fail([request], error)
        else:
            self._requests[request_id] = request

    def _write_body(self, body: m.ClientBody) -> None:
        assert self._write is not None
        try:
            frame = frame_of(body)
        except _codec.CodecError as error:
            raise RefusedError(m.Refusal.BAD_VALUE, str(error)) from error
        limit = self._welcome.max_frame_bytes
        if len(frame) - _codec.PREFIX_BYTES > limit:
            raise RefusedError(m.Refusal.LIMIT, f"it does not fit in a frame of {limit} bytes")
        self._write(frame)


def _epoch_of(welcome: m.Welcome) -> int:
    return welcome.world.epoch if welcome.world else 0
